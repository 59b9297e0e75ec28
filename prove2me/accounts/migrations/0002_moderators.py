from django.apps.registry import Apps
from django.db import migrations, models


def create_group(apps: Apps, schema_editor: object) -> None:
    """Its powers follow from membership and are checked where they are used, so it holds no permission rows."""
    apps.get_model("auth", "Group").objects.get_or_create(name="Moderators")


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.RunPython(create_group, migrations.RunPython.noop),
        migrations.AddIndex("user", models.Index(fields=["-created_at"], name="user_by_age")),
    ]
