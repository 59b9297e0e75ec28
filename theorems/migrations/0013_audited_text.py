from django.db import migrations, models

# Release 0.1.0 kept earlier descriptions, but no earlier titles or sources.
FILL = """
UPDATE theorems_audit audit SET title = theorem.title, source = theorem.source, description = coalesce(
    (SELECT content FROM theorems_descriptionversion WHERE theorem_id = theorem.id AND created_at <= audit.created_at
     ORDER BY created_at DESC LIMIT 1),
    theorem.description
)
FROM theorems_theorem theorem WHERE theorem.id = audit.theorem_id
"""


class Migration(migrations.Migration):
    dependencies = [("theorems", "0012_newest_by_status")]

    operations = [
        migrations.AddField("audit", "title", models.TextField(default=""), preserve_default=False),
        migrations.AddField("audit", "description", models.TextField(blank=True)),
        migrations.AddField("audit", "source", models.TextField(blank=True)),
        migrations.RunSQL(FILL, migrations.RunSQL.noop),
    ]
