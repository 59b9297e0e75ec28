from uuid import UUID

from django.http import HttpRequest, HttpResponse

from prove2me.site import profiles
from prove2me.site.pages.views import PageView
from prove2me.site.users import UsersQuery


class PeoplePage(PageView):
    template = "people"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(people=self.paged(profiles.directory(**self.query(UsersQuery)), 50))


class ProfilePage(PageView):
    template = "profile"

    def get(self, request: HttpRequest, user_id: UUID) -> HttpResponse:
        person = profiles.access_user(user_id)
        return self.show(person=person, submitted=profiles.submitted(person), solved=profiles.solved(person))
