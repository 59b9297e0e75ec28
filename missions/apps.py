from django.apps import AppConfig


class MissionsConfig(AppConfig):
    name = "missions"

    def ready(self) -> None:
        from missions import membership, revisions, sharing
        from missions.proposals import launching
        from theorems.curation import removal, revising
        from theorems.curation.sharing import finding_holders
        from theorems.queue import jobs
        from theorems.submissions import verdicts

        jobs.register(launching.KIND)
        jobs.register(launching.CHECK)
        verdicts.proof_accepted.connect(membership.follow_proof)
        removal.finding_uses.connect(revisions.find_uses)
        removal.removing.connect(revisions.let_go)
        revising.replaced.connect(revisions.follow_replacement)
        finding_holders.connect(sharing.find_holders)
