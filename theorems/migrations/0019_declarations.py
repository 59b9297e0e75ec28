import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("theorems", "0018_checks"),
    ]

    operations = [
        migrations.CreateModel(
            name="LibraryIndex",
            fields=[
                ("key", models.TextField(primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="publication",
            name="agent",
            field=models.TextField(
                blank=True, db_default="", default="", help_text="Tells one account's agents apart."
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="agent",
            field=models.TextField(
                blank=True, db_default="", default="", help_text="Tells one account's agents apart."
            ),
        ),
        migrations.CreateModel(
            name="Signature",
            fields=[
                (
                    "theorem",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="signature",
                        serialize=False,
                        to="theorems.theorem",
                    ),
                ),
                (
                    "size",
                    models.IntegerField(db_index=True, help_text="Of the name and the type. The shortest come first."),
                ),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        help_text="Names, their words, constants and conclusions, each with a mark.",
                        size=None,
                    ),
                ),
            ],
            options={
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        fields=["terms"], gin_pending_list_limit=128, name="signature_terms"
                    )
                ],
            },
        ),
    ]
