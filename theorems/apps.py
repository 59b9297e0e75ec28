from django.apps import AppConfig


class TheoremsConfig(AppConfig):
    name = "theorems"

    def ready(self) -> None:
        from prove2me.teams import membership
        from theorems.curation import replacement_job, revising
        from theorems.importing import cutting_job
        from theorems.publications import publication_job
        from theorems.queue import jobs
        from theorems.submissions import rejudging, submission_job
        from theorems.workbench import check_job, leaving, reduction_job

        jobs.register(check_job.KIND)
        jobs.register(cutting_job.KIND)
        jobs.register(reduction_job.KIND)
        jobs.register(publication_job.KIND)
        jobs.register(rejudging.KIND)
        jobs.register(replacement_job.KIND)
        jobs.register(revising.KIND)
        jobs.register(submission_job.KIND)
        membership.leaving.connect(leaving.forget)
