import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0001_initial"),
        ("theorems", "0014_turns"),
    ]

    operations = [
        migrations.AlterField(
            model_name="comparison",
            name="goal",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="theorems.theorem",
            ),
        ),
        migrations.AlterField(
            model_name="comparison",
            name="result",
            field=models.CharField(
                choices=[("waiting", "Waiting"), ("same", "Same"), ("refused", "Refused"), ("error", "Error")],
                default="waiting",
                max_length=7,
            ),
        ),
        migrations.RunSQL(
            "UPDATE campaigns_comparison SET result = 'error' WHERE starts_with(message, 'Verification service error')",
            "UPDATE campaigns_comparison SET result = 'refused' WHERE result = 'error'",
        ),
    ]
