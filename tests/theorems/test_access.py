from tests.factories import UserFactory
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import make_pending, make_proof, make_theorem
from theorems import access
from theorems.graphs.links import rows_for
from theorems.models import Likeness, SearchEntry, Submission


def test_every_form_of_who_may_see_agrees(user):
    stranger, member, invited, former, rival = UserFactory.create_batch(5)
    team = make_team(user, member, former, invited=[invited])
    make_team(rival)
    public, secret = make_theorem(creator=user), make_theorem(creator=user, private=True)
    shared = make_theorem(creator=former, team=team)
    proof_of = {public: make_proof(public, author=stranger), secret: make_proof(secret), shared: make_proof(shared)}
    withheld = {each: make_pending(shared, author=each).pk for each in (member, former)}
    Submission.objects.filter(pk__in=withheld.values()).update(is_author_only=True)
    team.members.filter(user=former).delete()

    for reader in (None, stranger, UserFactory(admin=True), invited, former, rival, member, user):
        seen = [public, *{user: [secret, shared], member: [shared]}.get(reader, [])]
        theorems = {each.pk for each in seen}
        proofs = {proof_of[each].pk for each in seen} | ({withheld[member]} if reader == member else set())
        for table, rule, rows, wanted in [
            ("theorem", access.VISIBLE_THEOREM, access.visible_theorems(reader), theorems),
            ("theorem", access.VISIBLE_THEOREM, access.visible_entries(reader, SearchEntry), theorems),
            ("theorem", access.VISIBLE_THEOREM, access.visible_entries(reader, Likeness), theorems),
            ("submission", access.VISIBLE_SUBMISSION, access.visible_submissions(reader), proofs),
        ]:
            in_sql = {pk for (pk,) in rows_for(f"SELECT id FROM theorems_{table} WHERE {rule}", reader)}
            assert in_sql == {row.pk for row in rows} == wanted

    for work in (public, secret, shared):
        assert set(access.theorems_open_to(work.private_to)) == {public, work}
