import hashlib
import json
from typing import Any

from django.db import migrations, models


def keep_confirmations(apps: Any, schema_editor: Any) -> None:
    """Gives each confirmed item its `ProposalItem.digest`."""
    items = apps.get_model("missions", "ProposalItem").objects
    for item in items.filter(is_confirmed=True).select_related("theorem").iterator():
        text = item.theorem or item
        statement = [text.name, text.title or text.name, text.preamble, text.formal_statement]
        readback = [text.readback, text.readback_model] if text.readback and not item.readback_is_stale else ""
        shown = [statement, text.description, text.source, readback, [item.milestone_title, item.milestone_description]]
        items.filter(pk=item.pk).update(confirmed_digest=hashlib.sha256(json.dumps(shown).encode()).hexdigest())
    # PostgreSQL alters no table that has checks outstanding.
    schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("missions", "0004_proposal_item")]

    operations = [
        migrations.AddField(
            "proposalitem",
            "confirmed_digest",
            models.CharField(blank=True, help_text="Its `digest` when it was confirmed.", max_length=64),
        ),
        migrations.RunPython(keep_confirmations, migrations.RunPython.noop),
        migrations.RemoveField("proposalitem", "is_confirmed"),
    ]
