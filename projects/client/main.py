import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from projects.client import choosing, pull, push
from projects.client.folder import Folder
from projects.client.output import Failure, note
from projects.client.server import Server
from prove2me.errors import ApiError

KEY = "PROVE2ME_API_KEY"
COMMANDS: dict[str, tuple[Callable[..., None], str]] = {
    "push": (push.run, "Send a Lake project to a server, which cuts it into theorems, definitions and proofs."),
    "pull": (pull.run, "Fill each `sorry` of a pushed Lake project that has since been proved on the server."),
}


def main(command: str, arguments: list[str]) -> None:
    options = vars(_parser(command).parse_args(arguments))
    wanted = {option: options.pop(option) for option in ("name", "team", "env")}
    try:
        folder = Folder(options.pop("folder"))
        if not (key := os.environ.get(KEY, "").strip()):
            raise Failure(f"Set {KEY} to an API key, which you can make on the server's page /keys.")
        server = Server(options.pop("server"), key)
        COMMANDS[command][0](server, folder, choosing.choose(server, folder, **wanted), **options)
    except (Failure, ApiError, OSError) as failure:
        note(str(failure))
        sys.exit(1)


def _parser(command: str) -> ArgumentParser:
    parser = ArgumentParser(f"prove2me {command}", description=COMMANDS[command][1], epilog=f"Set {KEY} to your key.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that holds the lakefile")
    parser.add_argument("--server", required=True, metavar="URL")
    parser.add_argument("--team", help="the name or id of the team whose project it is; else it is your own")
    parser.add_argument("--name", help="the project's name on the server; else the package's")
    parser.add_argument("--env", help="an environment's revision; else one with the toolchain and the dependencies")
    if command == "push":
        parser.add_argument("--source-url", default="", help="where the project is kept, such as its repository's page")
        parser.add_argument("--dry-run", action="store_true", help="report what would change, and change nothing")
    return parser
