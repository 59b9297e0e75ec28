import secrets
from typing import Any

import httpx
from django.core.management import CommandError
from rich.console import Console

from prove2me.accounts.registration import create_user
from prove2me.commands import DataCommand
from prove2me.site import running
from prove2me.site.demo import story
from prove2me.site.demo.player import Player


class Command(DataCommand):
    help = "Have two new accounts prove that there are infinitely many primes, on the running server."

    def handle(self, *args: Any, **options: Any) -> None:
        address = running.address()
        if address is None:
            raise CommandError("No server is running on this data folder: start one with `make run` or `prove2me up`.")
        console = Console(highlight=False, soft_wrap=True)
        run = secrets.token_hex(3)
        players = []
        for role in ("captain", "solver"):
            # Only this skips the API, where a new account would have to wait for its mail.
            email, password = f"demo-{role}-{run}@example.invalid", secrets.token_urlsafe()
            create_user(email, password, username=f"demo_{role}")
            client = httpx.Client(base_url=f"{address}/api/v1", timeout=90, trust_env=False)
            players.append(Player(role, client, f"Demo{run}", console))
            players[-1].log_in(email, password)
        goal = story.play(*players)
        console.print(f"\nThere are infinitely many primes: {address}/api/v1/theorems/{goal}")
