"""Reads and cascades at the hosted platform's size. Requests go through Django's test client, without a socket."""

import statistics
import uuid
from functools import partial

from django.contrib import admin
from django.db import transaction
from django.db.models import Q
from django.test import Client
from django.urls import reverse

from tests.benchmarks import wording
from tests.benchmarks.large_library import FIRST_ID, copies, key, libraries, run, series
from tests.benchmarks.measuring import Figure, benchmark, in_turns, medians, milliseconds, p95
from tests.factories import UserFactory
from tests.theorems.factories import make_proof, make_theorem
from theorems.models import Theorem

OF_A_THEOREM = (
    "decompositions graph open-leaves submissions description-versions missions mentions reopenings workspace"
)
BY_ID_OR_PARENT = [
    "/theorems/{goal.pk}",
    *(f"/theorems/{{goal.pk}}/{part}" for part in OF_A_THEOREM.split()),
    "/theorems/{goal.pk}/graph?expand_node={definition.pk}&direction=parents",
    "/theorems?theorem_name=goal",
    "/definitions/{definition.pk}",
    *(f"/submissions/{{sketch.pk}}{part}" for part in ("", "/solution", "/verdicts", "/mentions")),
    "/submissions",
    "/publish-jobs",
    *(f"/missions/{{mission.pk}}{part}" for part in ("", "/milestones", "/comments", "/resources", "/leaderboard")),
    "/milestones/{milestone.pk}/history",
    "/mission-proposals/{mission.proposal_id}",
    "/lessons/{lesson.pk}",
    "/lessons?theorem_id={goal.pk}",
    "/users/{captain.pk}",
]


@benchmark
def reads(options):
    with libraries() as (small, large, near):
        for route in BY_ID_OR_PARENT:
            path = route.format_map(vars(near))
            times = medians(
                options.rounds, *(lambda _, each=each, path=path: each.get(path) for each in (large, small))
            )
            yield Figure(f"`{route.replace('.pk', '')}`", *times, "2")


def _scan(library, word):
    is_match = Q(name__icontains=word) | Q(title__icontains=word) | Q(description__icontains=word)
    with library.in_use():
        return Theorem.objects.filter(is_match).count()


def _typo(word):
    return word[:2] + word[3] + word[2] + word[4:]


@benchmark
def searches(options):
    """Each round asks about another word or theorem."""
    rare, middling, common = wording.WORDS[5000:], wording.WORDS[300:], [w for w in wording.WORDS if len(w) > 2][:3]
    with libraries() as (_, large, _):
        with large.in_use():
            ids = list(
                Theorem.objects.filter(status="Open", is_private=False).values_list("pk", flat=True)[: options.rounds]
            )
        questions = {
            "search, a rare word": lambda n: f"/theorems?q={rare[n * 41]}",
            "search, two words": lambda n: f"/theorems?q={middling[n * 7]}+{common[n % 3]}",
            "search, one of the three commonest words": lambda n: f"/theorems?q={common[n % 3]}",
            "search, a typo": lambda n: f"/theorems?q={_typo(middling[n * 7])}",
            "list, newest": lambda n: f"/theorems?offset={50 * n}",
            "list, Open by votes": lambda n: f"/theorems?status=Open&sort=votes&offset={50 * n}",
            "list, definitions": lambda n: f"/definitions?offset={50 * n}",
            "list, missions": lambda n: f"/missions?offset={20 * n}",
            "list, lessons": lambda n: f"/lessons?offset={20 * n}",
            "list, tags": lambda n: "/tags",
            "similar": lambda n: f"/theorems/{ids[n]}/similar",
            "brief": lambda n: f"/theorems/{ids[n]}/brief",
        }
        asks = [lambda n, path=path: large.get(path(n)) for path in questions.values()]
        assert large.get(questions["search, a typo"](0)).json()["total"]
        for ask in asks:
            ask(options.rounds - 1)
        scans, *times = in_turns(options.rounds, lambda n: _scan(large, rare[n]), *asks)
        for what, own in zip(questions, times, strict=True):
            yield Figure(f"{what} (p95 {p95(own):.0f} ms)", statistics.median(own), statistics.median(scans), "0.1")


@benchmark
def admin_lists(options):
    with libraries() as (small, large, _):
        desks = {}
        for library in (large, small):
            with library.in_use():
                desks[library] = Client()
                desks[library].force_login(UserFactory(admin=True, email=f"{uuid.uuid4()}@example.org"))
        figures = []
        for meta in (model._meta for model in admin.site._registry):
            path = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
            times = medians(5, *(lambda _, each=each, path=path: each.get(path, desks[each]) for each in desks))
            figures.append(Figure(f"the admin's slowest list, {meta.verbose_name_plural}", *times))
        yield max(figures, key=lambda figure: figure.ours)


@transaction.atomic
def _cascade(near, length):
    """The time from the foot's verdict to the top being Proved, without the commit. Link n is sketched from n + 1."""
    foot, links, own = make_theorem(creator=near.captain), series(length), f"{10 * FIRST_ID} + n"
    run(
        copies(near.goal.module, links, id=key("cm")),
        copies(near.goal, links, id=key("ct"), module_id=key("cm"), module_name="'link' || n", name="'link' || n"),
        copies(near.sketch.job, links, id=own),
        copies(near.sketch.verdict, links, id=own, submission_id=key("cs")),
        copies(near.sketch, links, id=key("cs"), theorem_id=key("ct"), job_id=own, verdict_id=own),
        f"INSERT INTO theorems_premise (submission_id, theorem_id) SELECT {key('cs')}, "
        f"CASE WHEN n = {length - 1} THEN '{foot.pk}' ELSE {key('ct', 'n + 1')} END FROM {links}",
    )
    spent = milliseconds(partial(make_proof, foot, author=near.captain))
    assert Theorem.objects.get(environment=foot.environment_id, module_name="link0").status == "Proved"
    transaction.set_rollback(True)
    return spent


@benchmark
def cascade(options):
    with libraries() as (_, large, near), large.in_use():
        long, short = zip(*([_cascade(near, length) for length in (10_000, 1000)] for _ in range(3)), strict=True)
        run("VACUUM")
    yield Figure("a cascade through 10,000 theorems, and through 1,000", *map(statistics.median, (long, short)), "12")
