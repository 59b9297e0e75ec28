from django.apps import AppConfig


class MissionsConfig(AppConfig):
    name = "missions"

    def ready(self) -> None:
        from missions import launching, membership, moderation
        from theorems import jobs, removal, verdicts

        jobs.register(launching.KIND)
        jobs.register(launching.CHECK)
        verdicts.proof_accepted.connect(membership.follow_proof)
        removal.removing.connect(moderation.let_go)
