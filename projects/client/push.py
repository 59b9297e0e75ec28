from collections import Counter
from typing import Any

from projects.client import choosing
from projects.client.choosing import Choice
from projects.client.folder import Folder
from projects.client.output import Failure, counted, note, say
from projects.client.server import Server

NEW_SHOWN = 20


def run(server: Server, folder: Folder, choice: Choice, *, source_url: str, dry_run: bool) -> None:
    archive = folder.zipped()
    project_id = choice.project_id or choosing.create(server, choice)
    form = {"commit": folder.commit(), "source_url": source_url, "dry_run": dry_run}
    note(f"Pushing {counted(len(folder.sources), 'file')} to {server.url}/projects/{project_id}")
    sent = server.call("POST", f"/projects/{project_id}/pushes", data=form, files={"file": ("project.zip", archive)})
    push = server.finished(f"/pushes/{sent['id']}")
    _report(push["declarations"])
    if push["status"] != "DONE":
        raise Failure(f"The push failed: {push['error_message']}")
    changes = Counter(each["change"] for each in push["declarations"])
    statuses = Counter(each["status"] for each in push["declarations"])
    summary = ", ".join(f"{count} {change.replace('_', ' ')}" for change, count in changes.most_common())
    if dry_run:
        say(f"Dry run, so nothing has changed: {summary or 'no declarations'}.")
    else:
        say(f"Pushed: {summary or 'no declarations'}. Now {statuses['Proved']} proved, {statuses['Open']} open.")
    if changes["refused"]:
        raise Failure(f"The server refused {counted(changes['refused'], 'declaration')}.")


def _report(declarations: list[dict[str, Any]]) -> None:
    """A first push would otherwise bury what needs attention."""
    new = [each for each in declarations if each["change"] == "new"]
    rest = [each for each in declarations if each["change"] not in ("new", "same")]
    for each in sorted(new[:NEW_SHOWN] + rest, key=lambda each: each["change"] == "refused"):
        reason = f": {each['reason']}" if each["reason"] else ""
        say(f"{each['change'].replace('_', ' '):<12}{each['file']}:{each['line']}  {each['name']}{reason}")
    if new[NEW_SHOWN:]:
        say(f"{'new':<12}and {len(new) - NEW_SHOWN} more")
