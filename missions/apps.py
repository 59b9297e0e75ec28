from django.apps import AppConfig


class MissionsConfig(AppConfig):
    name = "missions"

    def ready(self) -> None:
        from missions import membership, moderation
        from missions.proposals import launching
        from theorems.curation import removal
        from theorems.queue import jobs
        from theorems.submissions import verdicts

        jobs.register(launching.KIND)
        jobs.register(launching.CHECK)
        verdicts.proof_accepted.connect(membership.follow_proof)
        removal.removing.connect(moderation.let_go)
