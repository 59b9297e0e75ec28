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
    written, skipped = _write(folder, patch["files"])
    filled = [each for each in patch["filled"] if each["file"] in written]
    for each in filled:
        say(f"filled   {each['file']}:{each['line']}  {each['name']}")
    for each in patch["unfit"]:
        say(f"unfit    {each['file']}:{each['line']}  {each['name']}: {each['reason']}")
    for path, reason in skipped.items():
        say(f"skipped  {path}: {reason}, so it was left as it is. Push, and pull again.")
    say(f"Filled in {counted(len(filled), 'proof')}.")
    if skipped or patch["unfit"]:
        raise Failure("Some proofs were not filled in.")


def _write(folder: Folder, files: list[dict[str, Any]]) -> tuple[set[str], dict[str, str]]:
    """Gives the paths that it has written, and those that it has skipped, each with the reason."""
    written: set[str] = set()
    skipped: dict[str, str] = {}
    # Each file comes after those that it needs, since it also needs all that they do.
    for file in sorted(files, key=lambda each: len(each["needs"])):
        path = file["path"]
        present = folder.read(path)
        if (pulled := _pulled(present, file)) == present:
            continue
        if pulled is None:
            skipped[path] = "it has changed since the push"
        elif lacking := skipped.keys() & file["needs"]:
            skipped[path] = f"its proofs may need what {min(lacking)} was to gain"
        else:
            folder.replace(path, pulled)
            written.add(path)
    return written, skipped


def _pulled(present: bytes, file: dict[str, Any]) -> bytes | None:
    """What the file is to hold. None if it is neither as it was pushed, nor filled already."""
    pulled: bytes = file["text"].encode()
    if present == pulled or _digest(present) == file["sha256"]:
        return pulled
    # Git gives one commit other line ends on Windows than where it was pushed from.
    pulled = _with_crlf(pulled) if b"\r\n" in present else _with_lf(pulled)
    is_as_pushed = file["sha256"] in (_digest(_with_lf(present)), _digest(_with_crlf(present)))
    return pulled if is_as_pushed or present == pulled else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def _with_crlf(content: bytes) -> bytes:
    return _with_lf(content).replace(b"\n", b"\r\n")
