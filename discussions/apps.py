from django.apps import AppConfig


class DiscussionsConfig(AppConfig):
    name = "discussions"

    def ready(self) -> None:
        from discussions import disclosures
        from discussions.memory.lessons import writing
        from missions.proposals import releases
        from theorems.curation import removal, visibility

        removal.finding_notes.connect(writing.find_noted)
        removal.removing.connect(writing.forget)
        visibility.disclosing.connect(disclosures.lessons_and_reactions)
        releases.disclosing.connect(disclosures.comments)
