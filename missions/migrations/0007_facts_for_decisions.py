from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("missions", "0006_findings"),
    ]

    operations = [
        migrations.AddField(
            model_name="proposalitem",
            name="checked_statement",
            field=models.TextField(blank=True, help_text="Of a draft, from the same time."),
        ),
        migrations.AddField(
            model_name="review",
            name="texts_read",
            field=models.JSONField(blank=True, default=dict, help_text="If it was sent back: see `changes`."),
        ),
    ]
