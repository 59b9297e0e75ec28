from django.apps import AppConfig


class DiscussionsConfig(AppConfig):
    name = "discussions"

    def ready(self) -> None:
        from discussions.lessons import writing
        from theorems import removal

        removal.removing.connect(writing.forget)
