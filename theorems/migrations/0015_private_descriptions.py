from django.db import migrations, models

# Release 0.1.0 did not record when work was made public, so any version of once private work may be from that time.
HIDE = """
UPDATE theorems_descriptionversion SET is_private = true WHERE theorem_id IN (
    SELECT id FROM theorems_theorem WHERE is_private UNION SELECT theorem_id FROM theorems_publication WHERE is_private
)
"""


class Migration(migrations.Migration):
    dependencies = [("theorems", "0014_turns")]

    operations = [
        migrations.AddField(
            "descriptionversion",
            "is_private",
            models.BooleanField(default=False, help_text="Written while the work was private. It stays so."),
        ),
        migrations.RemoveConstraint("descriptionversion", "one_original_description"),
        migrations.AddConstraint(
            "descriptionversion",
            models.UniqueConstraint(
                condition=models.Q(("editor", None)), fields=("theorem", "is_private"), name="one_original_description"
            ),
        ),
        migrations.RunSQL(HIDE, migrations.RunSQL.noop),
    ]
