import factory
from django.contrib.auth.models import Group

from prove2me.accounts.models import MODERATORS, User

PASSWORD = "correct horse"


class UserFactory(factory.django.DjangoModelFactory):
    """Also `UserFactory(moderator=True)` and `UserFactory(admin=True)`."""

    class Meta:
        model = User
        skip_postgeneration_save = True

    class Params:
        admin = factory.Trait(is_superuser=True)

    email = factory.Sequence(lambda n: f"user{n}@example.org")
    username = factory.Sequence(lambda n: f"user{n}")
    password = factory.django.Password(PASSWORD)

    @factory.post_generation
    def moderator(self, create, wanted):
        if wanted:
            self.groups.add(Group.objects.get_or_create(name=MODERATORS)[0])
