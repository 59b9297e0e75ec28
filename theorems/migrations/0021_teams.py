import importlib

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

search = importlib.import_module("theorems.migrations.0006_search_triggers")
likeness = importlib.import_module("theorems.migrations.0010_likeness")


def with_teams(function: str, body: str) -> migrations.RunSQL:
    """An index trigger of the theorems' table, in which `private_to` is now the team, if there is one."""
    new = body.replace("creator_id, is_private", "creator_id, team_id, is_private")
    new = new.replace("THEN creator_id", "THEN coalesce(team_id, creator_id)")
    replace = "CREATE OR REPLACE FUNCTION {}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {} RETURN NULL; END $$"
    return migrations.RunSQL([replace.format(function, new)], [replace.format(function, body)])


class Migration(migrations.Migration):
    dependencies = [
        ("teams", "0001_initial"),
        ("theorems", "0020_reductions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="descriptionversion",
            name="one_original_description",
        ),
        migrations.AddField(
            model_name="descriptionversion",
            name="team",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="teams.team",
            ),
        ),
        migrations.AddField(
            model_name="publication",
            name="team",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="teams.team",
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="is_author_only",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It is on a team's theorem, and names work that the team cannot see.",
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="team",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="teams.team",
            ),
        ),
        migrations.AddField(
            model_name="theorem",
            name="team",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="teams.team",
            ),
        ),
        migrations.AlterField(
            model_name="likeness",
            name="private_to",
            field=models.UUIDField(help_text="The team of private work, or else its owner.", null=True),
        ),
        migrations.AlterField(
            model_name="searchentry",
            name="private_to",
            field=models.UUIDField(help_text="The team of private work, or else its owner.", null=True),
        ),
        migrations.AlterField(
            model_name="term",
            name="private_to",
            field=models.UUIDField(help_text="The team of private work, or else its owner.", null=True),
        ),
        migrations.AlterField(
            model_name="wordtotal",
            name="private_to",
            field=models.UUIDField(help_text="The team of private work, or else its owner.", null=True),
        ),
        migrations.AddIndex(
            model_name="theorem",
            index=models.Index(
                condition=models.Q(("team__isnull", False)), fields=["team", "-created_at"], name="theorem_by_team"
            ),
        ),
        migrations.AddConstraint(
            model_name="descriptionversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("editor", None)),
                fields=("theorem", "is_private", "team"),
                name="one_original_description",
                nulls_distinct=False,
            ),
        ),
        migrations.AddConstraint(
            model_name="publication",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_private", True), ("team", None), _connector="OR"),
                name="publication_of_a_team_is_private",
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_private", True), ("team", None), _connector="OR"),
                name="submission_of_a_team_is_private",
            ),
        ),
        migrations.AddConstraint(
            model_name="theorem",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_private", True), ("team", None), _connector="OR"),
                name="theorem_of_a_team_is_private",
            ),
        ),
        with_teams("search_add_entries", search.store_entries("new_rows")),
        with_teams("search_change_entries", search.store_entries(search.CHANGED)),
        with_teams("likeness_add", likeness.store("new_rows")),
        with_teams("likeness_change", likeness.store(likeness.CHANGED)),
    ]
