import sys
from getpass import getpass
from typing import Any

from django.core.management import CommandError, CommandParser

from prove2me.accounts.api.schemas import RegisterBody
from prove2me.accounts.registration import create_user
from prove2me.api.inputs import validate
from prove2me.commands import DataCommand


class Command(DataCommand):
    help = "Create a confirmed account."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--password", help="if left out, it is asked for or read from standard input")
        parser.add_argument("--username", help="shown to others; by default intro_user and four digits")
        parser.add_argument("--moderator", action="store_true", help="may review proposals and moderate")
        parser.add_argument("--admin", action="store_true", help="may do everything")

    def handle(self, *args: Any, moderator: bool, admin: bool, **options: Any) -> None:
        if options["password"] is None:
            options["password"] = _ask_for_password()
        given = {name: options[name] for name in ("email", "password", "username") if options[name] is not None}
        sent = validate(RegisterBody, given)
        username = sent["profile"].get("username", "")
        user = create_user(sent["email"], sent["password"], username=username, moderator=moderator, admin=admin)
        self.stdout.write(f"Created {user.email} as {user.username}.")


def _ask_for_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    try:
        password, again = getpass("Password: "), getpass("The same again: ")
    except EOFError:
        raise CommandError("No password was typed, so no account was created.") from None
    if password != again:
        raise CommandError("The two passwords differ, so no account was created: try again.")
    return password
