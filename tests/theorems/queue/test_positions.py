import random
from collections import Counter

from django.db import connection

from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_environment
from theorems.models import Job
from theorems.queue.positions import POSITIONS, positions


def queue(*owners):
    return Job.objects.bulk_create(Job(account=account, environment=place) for account, place in owners)


def test_accounts_take_turns_in_each_environment(db):
    chance, accounts, places = random.Random(1), UserFactory.create_batch(5), [make_environment() for _ in range(2)]
    queued = queue(*((chance.choice(accounts), chance.choice(places)) for _ in range(60)))
    rounds, line = Counter(), {place: [] for place in places}
    for job in queued:
        rounds[job.account, job.environment] += 1
        line[job.environment].append((rounds[job.account, job.environment], job.pk))
    expected = {pk: number for turns in line.values() for number, (_, pk) in enumerate(sorted(turns), 1)}
    for size in (1, 1, 1, 3, 10, 60):
        wanted = chance.sample(list(expected), size)
        assert positions(wanted) == {pk: expected[pk] for pk in wanted}


def test_a_poll_does_not_read_the_jobs_behind_it(user):
    place = default_environment()
    queue(*[(user, place)] * 3000)
    (late,) = queue((UserFactory(), place))
    assert positions([late.pk]) == {late.pk: 2}

    def rows_read(plan):
        own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
        return own + sum(map(rows_read, plan.get("Plans", [])))

    with connection.cursor() as cursor:
        cursor.execute("ANALYZE theorems_job")
        cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {POSITIONS}", {"environment": place.pk, "ids": [late.pk]})
        assert rows_read(cursor.fetchone()[0][0]["Plan"]) < 100
