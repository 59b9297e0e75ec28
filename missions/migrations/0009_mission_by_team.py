from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("missions", "0008_teams"),
        ("teams", "0001_initial"),
        ("theorems", "0024_team_jobs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="mission",
            index=models.Index(condition=models.Q(("team__isnull", False)), fields=["team"], name="mission_by_team"),
        ),
    ]
