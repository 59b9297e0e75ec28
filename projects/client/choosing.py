"""Which project on the server a folder belongs to."""

from dataclasses import dataclass

from projects.client.folder import Folder
from projects.client.output import Failure, note
from projects.client.server import Refused, Server
from projects.needs import Needs, Offer


@dataclass(frozen=True)
class Choice:
    name: str
    team_id: str | None
    environment: Offer
    project_id: str | None
    """None if there is no such project yet."""


def choose(server: Server, folder: Folder, *, name: str | None, team: str | None, env: str | None) -> Choice:
    name = " ".join((name or folder.name).split())
    team_id = _team_id(server, team) if team else None
    namesakes = server.rows("projects", name=name, mine=True)
    projects = {each["mathlib_rev"]: each for each in namesakes if each["team_id"] == team_id}
    if namesakes and not projects and not team:
        theirs = server.call("GET", f"/teams/{namesakes[0]['team_id']}")["name"]
        raise Failure(f"{name} is a project of the team {theirs}: add --team, or give --name for one of your own.")
    offers = [
        Offer(each["mathlib_rev"], each["toolchain"], each["library"], each["display_name"])
        for each in server.call("GET", "/environments")["environments"]
    ]
    in_use = [each for each in offers if each.revision in projects and any(projects[each.revision]["counts"].values())]
    environment = _named(offers, env) if env else _best(folder.needs, in_use, offers)
    return Choice(name, team_id, environment, projects.get(environment.revision, {}).get("id"))


def create(server: Server, choice: Choice) -> str:
    body = {"name": choice.name, "team_id": choice.team_id, "env": choice.environment.revision}
    try:
        project_id: str = server.call("POST", "/projects", json=body)["id"]
    except Refused as refused:
        if "project_id" not in refused.body:
            raise
        return str(refused.body["project_id"])
    note(f"Created the private project {choice.name} in {choice.environment}.")
    return project_id


def _team_id(server: Server, wanted: str) -> str:
    teams = [each for each in server.rows("teams") if each["joined"]]
    found = [each for each in teams if each["id"] == wanted] or [each for each in teams if each["name"] == wanted]
    if len(found) != 1:
        listed = ", ".join(f"{each['name']} ({each['id']})" for each in teams) or "none"
        raise Failure(f"--team must name one team that you have joined, by its name or its id. You have: {listed}.")
    return str(found[0]["id"])


def _named(offers: list[Offer], env: str) -> Offer:
    found = [each for each in offers if each.revision == env] or [it for it in offers if it.revision.startswith(env)]
    if len(found) != 1:
        raise Failure(f"--env must be the start of one environment's revision. The server has: {_listed(offers)}.")
    return found[0]


def _best(needs: Needs, in_use: list[Offer], offers: list[Offer]) -> Offer:
    """A project that holds work stays where it is, even if that no longer fits: the server then says what to do."""
    if found := needs.fitting(in_use) or in_use or needs.fitting(offers):
        return found[0]
    wanted = " and ".join(filter(None, [needs.toolchain, *map(needs.described, needs.direct)]))
    raise Failure(f"No environment has {wanted}: ask the operator to add one. The server has: {_listed(offers)}.")


def _listed(offers: list[Offer]) -> str:
    return ", ".join(f"{each} on {each.toolchain}" for each in offers)
