import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("teams", "0001_initial"),
        ("theorems", "0023_declared"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="team",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                help_text="It runs only while its account is a member.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="teams.team",
            ),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(
                condition=models.Q(("team__isnull", False)), fields=["module_name"], name="publication_of_a_team"
            ),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                condition=models.Q(("private_to__isnull", False)),
                fields=["private_to", "-created_at", "theorem"],
                include=("environment_id", "status", "is_deprecated"),
                name="entry_private",
            ),
        ),
    ]
