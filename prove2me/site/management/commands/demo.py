import secrets
from functools import partial
from typing import Any

import httpx
from django.core.management import CommandError
from django.db import transaction
from rich.console import Console

from missions.models import Review
from missions.proposals import reviews
from prove2me.accounts.registration import create_user
from prove2me.commands import DataCommand
from prove2me.site.demo import story
from prove2me.site.demo.player import Player
from prove2me.site.server import running


class Command(DataCommand):
    help = "Play a demo mission on the running server: two new accounts prove that there are infinitely many primes."

    def handle(self, *args: Any, **options: Any) -> None:
        address = running.address()
        if address is None:
            raise CommandError("No server is running on this data folder: start one with `make run` or `prove2me up`.")
        console = Console(highlight=False, soft_wrap=True)
        run = secrets.token_hex(3)
        players = []
        for role in ("captain", "solver"):
            # This skips the API, where a new account would have to wait for its mail.
            email, password = f"demo-{role}-{run}@example.invalid", secrets.token_urlsafe()
            create_user(email, password, username=f"demo_{role}")
            client = httpx.Client(base_url=f"{address}/api/v1", timeout=90, trust_env=False)
            players.append(Player(role, client, f"Demo{run}", console))
            players[-1].log_in(email, password)
        captain, solver = players
        mission = story.play(captain, solver, partial(_approve, run))
        console.print(f"\nThere are infinitely many primes: {address}/missions/{mission}")


@transaction.atomic
def _approve(run: str, proposal_id: str) -> None:
    """Moderators have no API. This one is a moderator for one decision, so the demo leaves no such account behind."""
    email = f"demo-reviewer-{run}@example.invalid"
    moderator = create_user(email, secrets.token_urlsafe(), username="demo_reviewer", moderator=True)
    digest = reviews.access_dossier(moderator, proposal_id).digest
    reviews.decide(moderator, proposal_id, digest, Review.Decision.APPROVE, "Approved by the demo command, unread.")
    moderator.groups.clear()
