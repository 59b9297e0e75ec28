"""Two databases with the same small neighbourhood: one at the hosted platform's size, and one at a hundredth of it.

The neighbourhood is made by the product's own functions. All round it is copied from its rows in SQL.
"""

import logging
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections, transaction
from django.test import Client

from discussions import comments
from discussions.memory.lessons import writing
from discussions.models import Lesson
from missions import resources
from missions.models import Mission
from prove2me.accounts import tokens
from prove2me.accounts.models import User
from prove2me.runtime.services.lease import embedded_services
from tests.benchmarks import wording
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem
from theorems.models import Submission, Theorem

logger = logging.getLogger(__name__)

# Of the hundredth.
ACCOUNTS, DECLARATIONS, DEFINITIONS, SUBMISSIONS, MISSIONS = 50, 6500, 1500, 4500, 50
# Numbers from here on are free for integer ids.
FIRST_ID = 10**6
DERIVING_TRIGGERS = {
    "theorems_theorem": ["search_add_entries", "likeness_add"],
    "theorems_searchentry": ["search_add_terms", "search_add_totals"],
    "theorems_likeness": ["likeness_add_traits"],
}


def key(kind, number="n"):
    return f"md5('{kind}' || ({number}))::uuid"


def copies(row, source, **changed):
    """Copies of a real row, one for each row of `source`. An integer id is left to its sequence unless it is given."""
    table = row._meta.db_table
    columns = [f.column for f in row._meta.concrete_fields if f.column in changed or f.column != "id"]
    values = [changed.get(column, f'model."{column}"') for column in columns]
    names = ", ".join(f'"{column}"' for column in columns)
    rows = f"SELECT {', '.join(values)} FROM {table} model, {source} WHERE model.id = '{row.pk}'"
    return f"INSERT INTO {table} ({names}) {rows}"


def series(count, start=0):
    return f"generate_series({start}, {start + count - 1}) n"


def run(*statements):
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def make_neighbourhood():
    """A mission whose goal is split three levels deep, with 40 theorems and all that gathers round them."""
    captain, notions = UserFactory(username="captain"), [make_definition() for _ in range(3)]

    def split(depth, name):
        text = {"title": "A bound on the sum of a prime series", "constants": ["Eq", "Nat", "Prime.emirp", "Sum.mus"]}
        theorem = make_theorem(name, creator=captain, imports=notions, **text)
        make_failure(theorem, author=captain, explanation="By induction.")
        parts = [split(depth - 1, f"{name}_{part}") for part in "abc"] if depth else []
        if parts or name.endswith("a"):
            make_proof(theorem, premises=parts, author=captain, explanation="In three parts.")
        return theorem

    goal = split(3, "goal")
    mission = make_mission(
        captain, name="Specimen", goal=goal, milestones=Theorem.objects.filter(name__regex="^goal_.$")
    )
    for _ in range(5):
        comments.post(captain, mission, f"See [the goal](p2m:theorem/{goal.pk}).")
        resources.add(captain, mission, title="Notes", url="https://example.org", type="paper")
        writing.write(tokens.Access(captain, None), "Split on parity.", [goal.pk])


def neighbourhood():
    mission = Mission.objects.get(name="Specimen")
    goal = mission.goal
    return SimpleNamespace(
        captain=mission.captain,
        mission=mission,
        goal=goal,
        sketch=goal.submissions.get(status=Submission.Status.SKETCH_ACCEPTED),
        definition=Theorem.objects.get(module=goal.module.imports.get(ordinal=0).imported_id),
        milestone=mission.milestones.earliest("sort_order"),
        comment=mission.comments.earliest("created_at"),
        lesson=goal.lessons.earliest("created_at"),
    )


def surroundings(near, scale):
    """Declaration n has submission n, if it has one. A hundredth of the theorems draw a third of the imports."""
    accounts, total, notions = ACCOUNTS * scale, DECLARATIONS * scale, DEFINITIONS * scale
    proved, missions = series(SUBMISSIONS * scale, notions), MISSIONS * scale
    author = key("u", f"floor({accounts} * power((n * 7919::bigint % 10007) / 10007.0, 3))::int")
    moment, private = f"now() - ({total} - n) * interval '30 s'", "n % 50 = 7"
    is_notion, is_proved = f"n < {notions}", f"n >= {notions} AND n < {notions + SUBMISSIONS * scale} AND n % 100 < 90"
    verdict = "CASE WHEN n % 100 < 90 THEN 'ACCEPTED' WHEN n % 100 < 94 THEN 'SKETCH_ACCEPTED' ELSE 'CE' END"
    member = f"{notions} + n * 80 + k * 2"

    def skewed(first, last):
        """A public declaration that is Proved, if it is a theorem."""
        drawn = f"SELECT floor({first} + ({last} - {first}) * power(random(), 4))::int + 0 * k * n AS m"
        return f"LATERAL (SELECT m - (m % 50 = 7)::int - 10 * (m % 100 >= 90)::int AS m FROM ({drawn}) drawn) pick"

    yield "SELECT setseed(0.5)"
    yield copies(near.captain, series(accounts), id=key("u"), email="n || '@example.net'", username="'user' || n")
    yield copies(near.goal.module, "worded", id=key("m"), name="worded.name", constants="worded.constants")
    yield copies(
        near.goal,
        "worded",
        **{column: f"worded.{column}" for column in ("name", "title", "description", "tags")},
        id=key("t"),
        module_id=key("m"),
        module_name="'Theorems.Thm_' || replace(worded.name, '.', '_')",
        creator_id=author,
        created_at=moment,
        is_private=private,
        vote_count="(n % 97 = 0)::int * (n % 11)",
        status=f"CASE WHEN {is_notion} THEN 'Definition' WHEN {is_proved} THEN 'Proved' ELSE 'Open' END",
        first_solution_id=f"CASE WHEN {is_proved} THEN {key('s')} END",
        formal_statement=f"CASE WHEN {is_notion} THEN '' ELSE model.formal_statement END",
    )
    own = f"{FIRST_ID} + n"
    yield copies(near.sketch.job, proved, id=own, account_id=author)
    yield copies(near.sketch.verdict, proved, id=own, submission_id=key("s"), status=verdict)
    yield copies(
        near.sketch,
        proved,
        id=key("s"),
        theorem_id=key("t"),
        author_id=author,
        job_id=own,
        verdict_id=own,
        status=verdict,
        is_private=private,
        created_at=moment,
        accepted_at=f"CASE WHEN n % 100 < 90 THEN {moment} END",
    )
    yield (
        "INSERT INTO theorems_moduleimport (module_id, imported_id, ordinal) "
        f"SELECT {key('m')}, {key('m', 'm')}, min(k) FROM {series(total - notions, notions)}, generate_series(0, 2) k, "
        f"{skewed(0, notions)} GROUP BY n, m"
    )
    yield (
        "INSERT INTO theorems_submissionimport (submission_id, imported_id, ordinal) "
        f"SELECT {key('s')}, {key('t', 'm')}, min(k) FROM {proved}, generate_series(0, 1 + n % 11) k, "
        f"{skewed(notions, 'n')} WHERE m < n GROUP BY n, m"
    )
    yield (
        "INSERT INTO theorems_premise (submission_id, theorem_id) SELECT submission_id, imported_id "
        "FROM theorems_submissionimport edge JOIN theorems_submission proof ON proof.id = edge.submission_id "
        f"WHERE ordinal < 2 AND proof.job_id >= {FIRST_ID} AND proof.status <> 'CE'"
    )
    pitch = {"name": "'Mission ' || n", "created_at": moment}
    yield copies(near.mission.proposal, series(missions), id=key("p"), owner_id=author, goal_id="NULL", **pitch)
    goals = {"goal_id": key("t", f"{notions} + n * 80"), "captain_id": author}
    yield copies(near.mission, series(missions), id=key("g"), proposal_id=key("p"), **goals, **pitch)

    def each(count):
        return f"{series(missions)}, generate_series(0, {count - 1}) k"

    held = {"mission_id": key("g"), "theorem_id": key("t", member)}
    yield copies(near.mission.memberships.first(), each(40), **held)
    yield copies(near.milestone, each(5), id=key("k", member), **held)
    yield copies(near.comment, each(10), id=key("c", member), mission_id=key("g"))
    yield copies(near.comment.references.get(), each(10), comment_id=key("c", member), target_id=key("t", member))
    yield copies(near.lesson, each(4), id=key("l", member), author_id=author, created_at=moment)
    tie = Lesson.theorems.through.objects.first()
    yield copies(tie, each(4), lesson_id=key("l", member), theorem_id=key("t", member))


@transaction.atomic
def fill(scale):
    """Without the checks of foreign keys, and with most indexes built afterwards, it takes minutes and not an hour."""
    near = neighbourhood()
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TEMPORARY TABLE worded (n int, name text, title text, description text, tags text[], "
            "constants text[]) ON COMMIT DROP"
        )
        with cursor.copy("COPY worded FROM STDIN") as copy:
            for row in wording.declarations(DECLARATIONS * scale):
                copy.write_row(row)
        cursor.execute(
            "SELECT indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index "
            "WHERE NOT indisunique AND indrelid::regclass::text LIKE 'theorems%'"
        )
        indexes = cursor.fetchall()
    triggers = [
        f"ALTER TABLE {table} ENABLE {{}} TRIGGER {name}"
        for table, names in DERIVING_TRIGGERS.items()
        for name in names
    ]
    run(
        "SET LOCAL session_replication_role = replica",
        "SET LOCAL work_mem = '1GB'",
        "SET LOCAL maintenance_work_mem = '1GB'",
    )
    run(*(each.format("ALWAYS") for each in triggers), *(f"DROP INDEX {name}" for name, _ in indexes))
    run(*surroundings(near, scale))
    run(*(each.format("") for each in triggers), *(definition for _, definition in indexes))


class Library:
    def __init__(self, name):
        self.connection = connection.copy("default")
        self.connection.settings_dict["NAME"] = name

    @contextmanager
    def in_use(self):
        earlier, connections["default"] = connections["default"], self.connection
        try:
            yield
        finally:
            connections["default"] = earlier

    def get(self, path, client=None):
        with self.in_use():
            reply = (client or self.client).get(path if client else f"/api/v1{path}")
        assert reply.status_code == 200, (path, reply.content)
        return reply


@cache
def _prepare():
    """Gives the names of the two databases."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM pg_database WHERE datname = 'large'")
        if cursor.rowcount:
            return "small", "large"
    call_command("migrate", verbosity=0)
    make_neighbourhood()
    for name, scale in (("small", 1), ("large", 100)):
        logger.info("Generating the %s library", name)
        run(
            "DROP DATABASE IF EXISTS unfinished",
            f"DROP DATABASE IF EXISTS {name}",
            "CREATE DATABASE unfinished TEMPLATE postgres",
        )
        with (library := Library("unfinished")).in_use():
            fill(scale)
            run("VACUUM ANALYZE")
            sizes = {model.__name__: model.objects.count() for model in (User, Theorem, Submission, Mission)}
            logger.info("It holds %s", sizes)
        library.connection.close()
        run(f"ALTER DATABASE unfinished RENAME TO {name}", "CHECKPOINT")
    return "small", "large"


@contextmanager
def libraries():
    """The small one, the large one, and the neighbourhood that they share."""
    settings.ALLOWED_HOSTS.append("testserver")
    with embedded_services():
        small, large = map(Library, _prepare())
        with large.in_use():
            near = neighbourhood()
        small.client = large.client = Client(headers={"Authorization": f"Bearer {tokens.issue(near.captain).text}"})
        try:
            yield small, large, near
        finally:
            for each in (small.connection, large.connection, connection):
                each.close()
