from django.apps import AppConfig


class ProjectsConfig(AppConfig):
    name = "projects"

    def ready(self) -> None:
        from projects import origins, sharing
        from projects.pulling import pull_job
        from projects.pushing import push_job
        from theorems.curation.sharing import finding_holders
        from theorems.origins import register as register_origins
        from theorems.queue import jobs

        jobs.register(push_job.KIND)
        jobs.register(pull_job.KIND)
        register_origins(origins)
        finding_holders.connect(sharing.find_holders)
