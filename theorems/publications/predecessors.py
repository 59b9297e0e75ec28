"""What already has a publication's name, and whether the publication may take its place."""

from lean_worker.errors import Rejection
from prove2me.teams.access import may_change
from theorems.access import visible_theorems
from theorems.models import Publication, Theorem


def require_free_name(publication: Publication) -> None:
    if Theorem.objects.filter(environment_id=publication.environment_id, module_name=publication.module_name).exists():
        raise Rejection(
            "name_taken",
            f"The module {publication.module_name} already exists in this environment, "
            f"so the name {publication.name} is taken: choose another. Your own private work can be replaced.",
        )


def to_replace(publication: Publication) -> Theorem | None:
    """What it will replace, or None if its name is free."""
    seen = visible_theorems(publication.account).filter(environment_id=publication.environment_id)
    theorem = seen.filter(module_name=publication.module_name).first()
    if theorem is None:
        require_free_name(publication)
        return None
    require_replaceable(theorem, publication)
    if not may_change(publication.account, theorem):
        raise Rejection("not_submitter", f"Only its submitter or an owner of its team may replace {theorem.name}.")
    if theorem.team_id != publication.team_id:
        fix = f"with team_id {theorem.team_id}" if theorem.team_id else "without team_id"
        raise Rejection("wrong_team", f"Replacing {theorem.name} cannot change who sees it: send it {fix}.")
    return theorem


def require_replaceable(theorem: Theorem, publication: Publication) -> None:
    if not theorem.is_private:
        raise Rejection("public_work", f"{theorem.name} is public, and public work never changes: choose another name.")
    if (theorem.name, theorem.module_name) != (publication.name, publication.module_name):
        raise Rejection("name_taken", f"{theorem.name} can only be replaced by one of the same name and kind.")
