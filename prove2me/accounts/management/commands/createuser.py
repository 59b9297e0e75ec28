from typing import Any

from django.core.management import CommandParser

from prove2me.accounts.api.schemas import RegisterBody
from prove2me.accounts.registration import create_user
from prove2me.api.validation import validate
from prove2me.commands import DataCommand


class Command(DataCommand):
    help = "Create a confirmed account."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--password", required=True)
        parser.add_argument("--username", help="shown to others; by default intro_user and four digits")
        parser.add_argument("--moderator", action="store_true", help="may review, audit and attest")
        parser.add_argument("--admin", action="store_true", help="may do everything")

    def handle(self, *args: Any, moderator: bool, admin: bool, **options: Any) -> None:
        given = {name: options[name] for name in ("email", "password", "username") if options[name] is not None}
        user = create_user(**validate(RegisterBody, given), moderator=moderator, admin=admin)
        self.stdout.write(f"Created {user.email} as {user.username}.")
