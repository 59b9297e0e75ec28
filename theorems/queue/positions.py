"""Where jobs stand in the queue, for the clients that poll for them."""

from collections.abc import Collection

from prove2me.database import sql
from theorems.models import Job

MAX_COUNTED = 1000
"""Background work stands behind all live jobs, and no more of them than this are counted."""

LIVE = "theorems_job WHERE state = 'queued' AND priority >= 0 AND environment_id = %(environment)s"

# Each account's first job goes, then each one's second, and so on. So this hops from account to account in the index,
# and reads only as many jobs of each as there are rounds until the last wanted job.
POSITIONS = f"""
WITH RECURSIVE account(id) AS (
    (SELECT account_id FROM {LIVE} ORDER BY account_id LIMIT 1)
    UNION ALL
    SELECT (SELECT account_id FROM {LIVE} AND account_id > account.id ORDER BY account_id LIMIT 1)
    FROM account WHERE account.id IS NOT NULL
), rounds(count) AS (
    SELECT max((SELECT count(*) FROM {LIVE} AND account_id = wanted.account_id AND id <= wanted.id))
    FROM (SELECT account_id, max(id) AS id FROM theorems_job WHERE id = ANY(%(ids)s) GROUP BY 1) wanted
), turn AS (
    SELECT job.id, row_number() OVER (PARTITION BY account.id ORDER BY job.id) AS round
    FROM account, LATERAL (
        SELECT id FROM {LIVE} AND account_id = account.id ORDER BY id LIMIT (SELECT count FROM rounds)
    ) job
)
SELECT * FROM (SELECT id, row_number() OVER (ORDER BY round, id) FROM turn) line WHERE id = ANY(%(ids)s)
"""  # noqa: S608


def positions(job_ids: Collection[int]) -> dict[int, int]:
    """Roughly where each job stands, as accounts take turns: 1 is next, and 0 is being judged."""
    found = dict.fromkeys(job_ids, 0)
    queued = Job.objects.filter(state=Job.State.QUEUED)
    wanted = list(queued.filter(pk__in=job_ids))
    for environment_id in {job.environment_id for job in wanted}:
        here = [job for job in wanted if job.environment_id == environment_id]
        if live := [job.pk for job in here if job.priority >= 0]:
            found.update(sql.run(POSITIONS, {"environment": environment_id, "ids": live}))
        if background := [job.pk for job in here if job.priority < 0]:
            ahead = queued.filter(environment_id=environment_id, priority__gte=0)[:MAX_COUNTED].count()
            found |= dict.fromkeys(background, ahead + 1)
    return found
