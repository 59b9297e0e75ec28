from django.apps import AppConfig


class MissionsConfig(AppConfig):
    name = "missions"

    def ready(self) -> None:
        from missions import membership
        from missions.proposals import launching
        from missions.removal import find_uses, let_go
        from theorems.curation import removal
        from theorems.queue import jobs
        from theorems.submissions import verdicts

        jobs.register(launching.KIND)
        jobs.register(launching.CHECK)
        verdicts.proof_accepted.connect(membership.follow_proof)
        removal.finding_uses.connect(find_uses)
        removal.removing.connect(let_go)
