from django.apps import AppConfig


class ProjectsConfig(AppConfig):
    name = "projects"

    def ready(self) -> None:
        from projects.pushing import push_job
        from theorems.queue import jobs

        jobs.register(push_job.KIND)
