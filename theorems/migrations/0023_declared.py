from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("theorems", "0022_revisions")]

    operations = [
        migrations.AddField(
            model_name="module",
            name="declared",
            field=models.JSONField(
                db_default=[], default=list, help_text="A definition's constants, with printed types."
            ),
        ),
    ]
