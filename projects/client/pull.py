import hashlib
from typing import Any

from projects.client.choosing import Choice
from projects.client.folder import Folder
from projects.client.output import Failure, counted, say
from projects.client.server import Server


def run(server: Server, folder: Folder, choice: Choice) -> None:
    if not choice.project_id:
        raise Failure(
            f"There is no project {choice.name} in {choice.environment}: push first, or give --team or --name."
        )
    patch = server.finished(f"/projects/{choice.project_id}/patch")
    if patch["status"] != "DONE":
        raise Failure(f"The pull failed: {patch['error_message']}")
    outcomes = {file["path"]: _apply(folder, file) for file in patch["files"]}
    filled = [each for each in patch["filled"] if outcomes.get(each["file"]) == "filled"]
    skipped = [path for path, outcome in outcomes.items() if outcome == "skipped"]
    for each in filled:
        say(f"filled   {each['file']}:{each['line']}  {each['name']}")
    for each in patch["unfit"]:
        say(f"unfit    {each['file']}:{each['line']}  {each['name']}: {each['reason']}")
    for path in skipped:
        say(f"skipped  {path}: it has changed since the push, so it was left as it is. Push, and pull again.")
    say(f"Filled in {counted(len(filled), 'proof')}.")
    if skipped or patch["unfit"]:
        raise Failure("Some proofs were not filled in.")


def _apply(folder: Folder, file: dict[str, Any]) -> str:
    path, pulled = file["path"], file["text"].encode()
    if path not in folder.sources or not folder.sources[path].exists():
        return "skipped"
    present = folder.sources[path].read_bytes()
    # Git gives one commit other line ends on Windows than where it was pushed from.
    own_ends = _with_crlf if b"\r\n" in present else _with_lf
    if present in (pulled, own_ends(pulled)):
        return "already there"
    if _digest(present) == file["sha256"]:
        folder.replace(path, pulled)
    elif file["sha256"] in (_digest(_with_lf(present)), _digest(_with_crlf(present))):
        folder.replace(path, own_ends(pulled))
    else:
        return "skipped"
    return "filled"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def _with_crlf(content: bytes) -> bytes:
    return _with_lf(content).replace(b"\n", b"\r\n")
