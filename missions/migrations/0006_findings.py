from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("missions", "0005_confirmed_digest"),
    ]

    operations = [
        migrations.AddField(
            model_name="proposalitem",
            name="findings",
            field=models.JSONField(blank=True, default=list, help_text="From the last time that Lean read this code."),
        ),
    ]
