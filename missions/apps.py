from django.apps import AppConfig


class MissionsConfig(AppConfig):
    name = "missions"

    def ready(self) -> None:
        from missions import launching, membership
        from theorems import jobs, verdicts

        jobs.register(launching.KIND)
        verdicts.proof_accepted.connect(membership.follow_proof)
