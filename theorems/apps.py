from django.apps import AppConfig


class TheoremsConfig(AppConfig):
    name = "theorems"

    def ready(self) -> None:
        from theorems import jobs, publication_job, rejudging, submission_job

        jobs.register(publication_job.KIND)
        jobs.register(rejudging.KIND)
        jobs.register(submission_job.KIND)
