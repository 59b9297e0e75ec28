from django.apps import AppConfig


class CampaignsConfig(AppConfig):
    name = "campaigns"

    def ready(self) -> None:
        from campaigns import comparing, entering
        from missions import campaigning
        from theorems.queue import jobs

        jobs.register(comparing.KIND)
        campaigning.register(entering.Entering())
