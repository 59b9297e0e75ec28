from tests.factories import UserFactory
from tests.theorems.factories import make_proof, make_theorem
from theorems import access
from theorems.graphs.links import rows_for
from theorems.models import SearchEntry


def test_every_form_of_who_may_see_agrees(user):
    stranger = UserFactory()
    public, secret = make_theorem(creator=user), make_theorem(creator=user, private=True)
    open_proof, secret_proof = make_proof(public, author=stranger), make_proof(secret)
    for reader in (None, stranger, UserFactory(admin=True), user):
        theorems = {public.pk, secret.pk} if reader == user else {public.pk}
        proofs = {open_proof.pk, secret_proof.pk} if reader == user else {open_proof.pk}
        for table, rule, rows, wanted in [
            ("theorem", access.VISIBLE_THEOREM, access.visible_theorems(reader), theorems),
            ("theorem", access.VISIBLE_THEOREM, access.visible_entries(reader, SearchEntry), theorems),
            ("submission", access.VISIBLE_SUBMISSION, access.visible_submissions(reader), proofs),
        ]:
            in_sql = {pk for (pk,) in rows_for(f"SELECT id FROM theorems_{table} WHERE {rule}", reader)}
            assert in_sql == {row.pk for row in rows} == wanted
