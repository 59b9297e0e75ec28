import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("theorems", "0019_declarations"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reduction",
            fields=[
                ("error_code", models.CharField(blank=True, max_length=40)),
                ("error_message", models.TextField(blank=True)),
                ("diagnostics", models.JSONField(blank=True, default=list)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("theorem_id", models.UUIDField(help_text="An admin may remove it, if it is private.")),
                ("code", models.TextField()),
                ("explanation", models.TextField(blank=True)),
                ("described", models.JSONField(default=dict, help_text="Lemmas' descriptive fields, by their names.")),
                ("is_agent", models.BooleanField(default=False)),
                ("agent", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PENDING", "Pending"),
                            ("ACCEPTED", "Accepted"),
                            ("SKETCH_ACCEPTED", "Sketch Accepted"),
                            ("CE", "Compile error"),
                            ("SORRY", "Sorry"),
                            ("WA", "Wrong answer"),
                            ("FAILED", "Failed"),
                            ("ERROR", "Error"),
                        ],
                        default="PENDING",
                        max_length=15,
                    ),
                ),
                (
                    "lemma_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="theorems.job"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="theorems.submission",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
