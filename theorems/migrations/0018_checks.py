import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("theorems", "0017_verdict_events"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Check",
            fields=[
                ("error_code", models.CharField(blank=True, max_length=40)),
                ("error_message", models.TextField(blank=True)),
                ("diagnostics", models.JSONField(blank=True, default=list)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("question", models.JSONField(help_text="A `check_job.Question`.")),
                ("status", models.CharField(default="PENDING", max_length=15)),
                ("goals", models.JSONField(default=list)),
                (
                    "extras",
                    models.JSONField(
                        default=dict, help_text="What only some forms of a check give, such as `premises`."
                    ),
                ),
                ("seconds", models.FloatField(blank=True, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(condition=models.Q(("kind", "check")), fields=["created_at"], name="job_checks"),
        ),
        migrations.AddField(
            model_name="check",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="theorems.job"
            ),
        ),
    ]
