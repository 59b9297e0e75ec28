from django.apps import AppConfig


class DiscussionsConfig(AppConfig):
    name = "discussions"

    def ready(self) -> None:
        from discussions.memory.lessons import writing
        from theorems.curation import removal

        removal.removing.connect(writing.forget)
