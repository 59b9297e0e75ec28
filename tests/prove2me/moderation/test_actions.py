import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection

from campaigns import collections
from discussions import comments
from discussions.memory.lessons import writing
from lean_worker.errors import Rejection
from missions import captaincy, milestones, resources
from missions.models import Mission
from prove2me.accounts import moderation
from prove2me.accounts.models import COUNTERS, Avatar, User
from prove2me.accounts.tokens import Access
from prove2me.errors import Forbidden
from prove2me.moderation.records import page_of
from tests.factories import UserFactory
from tests.missions.factories import make_field, make_mission, make_proposal
from tests.moderators import Desk, refusal
from tests.theorems.factories import make_definition, make_failure, make_pending, make_proof, make_theorem
from theorems import claims, standing
from theorems.curation import ratings, visibility
from theorems.models import Job, Submission, Theorem
from theorems.submissions import rejudging, submitting, verdicts

SECRET = "p2m_leakedsecret"


def tables_holding(text):
    with connection.cursor() as cursor:

        def holds(table):
            cursor.execute(f"SELECT EXISTS (SELECT FROM {table} row WHERE row::text LIKE %s)", [f"%{text}%"])
            return cursor.fetchone()[0]

        return [table for table in connection.introspection.table_names() if holds(table)]


def test_a_secret_can_be_taken_down_wherever_it_was_written(api, user, desk):
    theorem, mission = make_theorem(), make_mission(description=SECRET)
    attempt = submitting.submit(user, theorem, f"-- {SECRET}", "prove", SECRET)
    verdicts.record(attempt, Rejection("compile_error", SECRET), [])
    rejudging.order(Submission.objects.filter(pk=attempt.pk))
    user.bio, user.avatar = SECRET, Avatar.objects.create(content=b"x", content_type="image/png")
    user.save()
    for description in (SECRET, "Mended."):
        desk.use(theorem, "describe", description=description, reason=description)
    Theorem.objects.filter(pk=theorem.pk).update(title=SECRET, source=SECRET, tags=[SECRET], readback=SECRET)
    captaincy.edit(mission.captain, mission, name=SECRET)
    milestone = milestones.create(mission.captain, mission, SECRET, SECRET)
    milestones.edit(mission.captain, milestone, title="Mended", reason=SECRET)
    collection = collections.create(desk.user, "Primes", owner_id=user.pk)
    collections.edit(user, collection, name=SECRET, description=SECRET)
    lesson = writing.write(Access(user, None), SECRET, [theorem.pk])
    writing.react(Access(UserFactory(), None), lesson, -1, reason=SECRET)
    deeds = [
        (comments.post(user, mission, f"{SECRET} [a](p2m:theorem/{theorem.pk})"), "take_down"),
        (resources.add(user, mission, title=SECRET, url="https://example.org", type="other"), "take_down"),
        (make_proof(make_theorem(), explanation=SECRET), "take_down_explanation"),
        (attempt, "take_down_attempt"),
        (user, "take_down_avatar"),
        (user, "take_down_profile"),
        (mission, "take_down_description"),
        (theorem.description_versions.get(content=SECRET), "take_down"),
        (ratings.rate(user, [(theorem.pk, 1, SECRET)]) and theorem.ratings.get(), "take_down"),
        (claims.take_claim(user, theorem, 30, SECRET), "take_down"),
        (lesson, "take_down"),
        (theorem, "take_down_labels"),
        (theorem, "take_down_readback"),
        (mission, "take_down_name"),
        (milestone, "take_down"),
        (make_field(SECRET), "take_down"),
        (collection, "take_down"),
        (collections.suggest(user, collection, mission.pk, SECRET)[0], "take_down"),
        (UserFactory(username=SECRET), "take_down_username"),
    ]
    LogEntry.objects.all().delete()
    for subject, action in deeds:
        assert "required" in refusal(desk.use(subject, action, reason=" "))
        assert desk.use(subject, action).status_code == 302, action
    # The proposal is its owner's alone.
    assert tables_holding(SECRET) == ["missions_proposal"]
    assert not Avatar.objects.exists()
    assert [entry.change_message.endswith(": It had to be.") for entry in LogEntry.objects.all()] == [True] * len(deeds)
    shown = api(user).get(f"/submissions/{attempt.pk}").json()
    assert (shown["status"], shown["error_code"]) == ("CE", "taken_down")
    assert not Job.objects.filter(kind="rejudge").exclude(state="done").exists()
    assert rejudging.order(Submission.objects.filter(pk=attempt.pk)) == 0


def test_a_proof_cannot_be_taken_down(desk):
    for submission in (make_proof(make_theorem()), make_pending(make_theorem())):
        assert desk.use(submission, "take_down_attempt").status_code == 403


def test_audits_edits_and_deprecation_show_in_the_api(api, user, desk):
    theorem = make_theorem(creator=user)
    path = f"/theorems/{theorem.pk}"
    desk.use(theorem, "audit", digest=theorem.digest, decision="flag", reason="Vacuous.")
    desk.use(theorem, "describe", description="One.\r\nTwo.")
    desk.use(theorem, "deprecate")
    shown = api(user).get(path).json()
    assert (shown["audits"][0]["comment"], shown["natural_language_statement"]) == ("Vacuous.", "One.\nTwo.")
    assert api(user).get(f"{path}/description-versions").json()["versions"][0]["reason"] == "It had to be."
    assert api(user).patch(path, {"deprecated": False}).status_code == 403
    desk.use(theorem, "restore")
    assert api(user).get(path).json()["deprecated_at"] is None


def test_suspension_ends_tokens_and_only_an_admin_touches_moderators(api, user, desk):
    client, colleague, admin = api(user), UserFactory(moderator=True), Desk(UserFactory(admin=True))
    desk.use(user, "suspend")
    assert client.get("/me").status_code == 401
    desk.use(user, "reinstate")
    assert (client.get("/me").status_code, api(User.objects.get(pk=user.pk)).get("/me").status_code) == (401, 200)
    for actor, account, why in ((desk, colleague, "Only an admin"), (admin, admin.user, "own account")):
        assert "suspend" not in actor.offered(account)
        assert actor.use(account, "suspend").status_code == 403
        with pytest.raises(Forbidden, match=why):
            moderation.set_suspended(actor.user, account, suspended=True)
    assert desk.use(user, "appoint").status_code == 403
    admin.use(user, "appoint")
    admin.use(desk.user, "dismiss")
    assert (user.is_moderator, desk.user.is_moderator) == (True, False)
    assert LogEntry.objects.count() == 4


@pytest.mark.parametrize("role", ["moderator", "admin"])
@pytest.mark.parametrize("action", ["take_down_avatar", "take_down_profile", "take_down_username"])
def test_only_an_admin_takes_down_a_profile_of_the_staff(desk, role, action):
    avatar = Avatar.objects.create(content=b"x", content_type="image/png")
    colleague = UserFactory(bio="Hello.", avatar=avatar, **{role: True})
    profile = User.objects.filter(pk=colleague.pk).values_list("username", "bio", "avatar")
    before = profile.get()
    assert desk.offered(colleague) == set()
    assert desk.use(colleague, action).status_code == 403
    with pytest.raises(Forbidden, match="Only an admin"):
        getattr(moderation, action)(desk.user, colleague)
    assert profile.get() == before
    Desk(UserFactory(admin=True)).use(colleague, action)
    assert profile.get() != before


def test_a_mission_is_unlisted_and_handed_over(api, user, desk):
    mission = make_mission()
    desk.use(mission, "unlist")
    assert api(user).get("/missions").json()["total"] == 0
    assert "No account" in refusal(desk.use(mission, "change_captain", captain=mission.pk))
    desk.use(mission, "change_captain", captain=user.pk)
    assert api(user).patch(f"/missions/{mission.pk}", {"description": "Mine."}).status_code == 200


def test_an_admin_frees_a_private_name_and_what_rested_on_it_reopens(api, user, desk):
    hidden = {"creator": user, "private": True}
    notion = make_definition("wanted", **hidden)
    lemma, above, apart = make_theorem(imports=[notion], **hidden), make_theorem(**hidden), make_theorem(**hidden)
    make_proof(lemma)
    proof, public = make_proof(above, premises=[lemma]), make_theorem("public_name")
    attempt, pending = make_failure(public, author=user, imports=[notion]), make_pending(lemma)
    make_proof(apart)
    make_mission(user, private=True, goal=lemma)
    kept, proposal = (
        make_mission(user, private=True, goal=above, milestones=[lemma]),
        make_proposal(user, others=[notion]),
    )
    lesson = writing.write(Access(user, None), "Private.", [lemma.pk, public.pk])

    admin, place = Desk(UserFactory(admin=True)), {"environment": notion.environment_id}
    assert desk.use(Theorem, "remove_private", name="wanted", **place).status_code == 403
    assert "never removed" in refusal(admin.use(Theorem, "remove_private", name="public_name", **place))
    assert admin.use(Theorem, "remove_private", name="wanted", **place).status_code == 302

    assert dict(Theorem.objects.filter(is_private=True).values_list("pk", "status")) == {
        above.pk: "Open",
        apart.pk: "Proved",
    }
    assert api(user).get(f"/submissions/{proof.pk}").json()["status"] == "FAILED"
    assert not Submission.objects.filter(pk=attempt.pk).exists()
    assert api(UserFactory()).get(f"/lessons/{lesson.pk}").status_code == 404
    assert (Job.objects.get(pk=pending.job_id).state, Mission.objects.get(), proposal.items.count()) == (
        "done",
        kept,
        1,
    )
    counts = list(User.objects.order_by("pk").values_list(*COUNTERS))
    standing.recount()
    assert counts == list(User.objects.order_by("pk").values_list(*COUNTERS))
    assert make_definition("wanted").creator != user
    log = desk.client.get("/admin/admin/logentry/").text
    assert ("Remove private work" in log, "wanted" in log) == (True, False)


def test_attempts_that_name_removed_work_stay_hidden(user):
    notion, later = make_definition("wanted", creator=user, private=True), make_theorem(creator=user, private=True)
    pending, failed = make_pending(make_theorem(), author=user, imports=[notion]), make_failure(later, imports=[notion])
    Desk(UserFactory(admin=True)).use(Theorem, "remove_private", name="wanted", environment=notion.environment_id)
    make_definition("wanted")
    verdicts.record(pending, Rejection("compile_error", ""), [])
    visibility.make_public(user, [later])
    assert set(Submission.objects.filter(is_private=True)) == {pending, failed}


def test_the_queue_names_public_jobs_only(desk):
    make_pending(make_theorem("shown_name"))
    secretive = make_theorem("hidden_name", private=True)
    make_pending(secretive)
    reply = desk.client.get("/admin/theorems/job/")
    assert [(each["queued"], each["workers"]) for each in reply.context["queues"]] == [(2, 0)]
    assert "shown_name" in reply.text
    assert "hidden_name" not in reply.text
    assert page_of(secretive.creator) in reply.text


def test_a_record_offers_the_actions_that_apply(desk):
    theorem = make_theorem()
    page = desk.client.get(page_of(theorem)).text
    assert '<a href="../do/deprecate/">Deprecate</a>' in page
    assert "Restore" not in page
    assert "Remove private work" not in desk.client.get("/admin/theorems/theorem/").text
    assert "Remove private work" in Desk(UserFactory(admin=True)).client.get("/admin/theorems/theorem/").text
