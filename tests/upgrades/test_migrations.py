"""Migrations that rewrite rows, on cases that the stored backup lacks. Each runs backwards, then forwards."""

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from tests.factories import UserFactory
from tests.theorems.factories import make_proof, make_theorem
from theorems.curation import audits, editing, visibility
from theorems.models import Submission


def reapply(app, suffix):
    loader = MigrationLoader(connection)
    (key,) = (key for key in loader.disk_migrations if key[0] == app and key[1].endswith(suffix))
    migration = loader.disk_migrations[key]
    for step in (migration.unapply, migration.apply):
        connection.check_constraints()
        with connection.schema_editor() as editor:
            step(loader.project_state(key, at_end=False), editor)


def test_an_old_audit_is_of_the_description_of_its_day(user):
    theorem, moderator = make_theorem(creator=user, description="First."), UserFactory(moderator=True)
    for description in ("Second.", "Third.", "Third."):
        audits.audit(moderator, theorem, "confirm")
        editing.edit_description(user, theorem, description)
    reapply("theorems", "audited_text")
    read = [(each.description, each.text_changed) for each in theorem.audits.all()]
    assert read == [("First.", True), ("Second.", True), ("Third.", False)]


def test_the_history_of_once_private_work_is_hidden(api, user):
    public, released, private = (make_theorem(creator=user, private=each) for each in (False, True, True))
    lessons = []
    for theorem in (public, released, private):
        editing.edit_description(user, theorem, "New.")
        lessons.append(api(user).post("/lessons", {"text": "So.", "theorem_ids": [theorem.pk]}).json()["id"])
    visibility.make_public(user, [released])
    reapply("theorems", "private_descriptions")
    reapply("discussions", "private_lesson_versions")
    visibility.make_public(user, [private])
    paths = [f"/theorems/{each.pk}/description-versions" for each in (public, released, private)]
    paths += [f"/lessons/{each}" for each in lessons]
    for reader, counts in ((user, [2, 2, 2, 1, 1, 1]), (UserFactory(), [2, 0, 0, 1, 0, 0])):
        assert [len(api(reader).get(path).json()["versions"]) for path in paths] == counts


def test_a_sketch_that_closed_earlier_gains_that_verdict(db):
    lemma = make_theorem()
    sketch = make_proof(make_theorem(), premises=[lemma])
    proof = make_proof(lemma)
    Submission.objects.filter(pk=sketch.pk).update(verdict=sketch.verdict)
    sketch.verdicts.filter(event="closed").delete()
    reapply("theorems", "verdict_events")
    sketch.refresh_from_db()
    assert (sketch.verdict.event, sketch.verdict.status, sketch.verdicts.count()) == ("closed", "ACCEPTED", 2)
    assert (sketch.verdict.created_at, proof.verdicts.count()) == (sketch.accepted_at, 1)
