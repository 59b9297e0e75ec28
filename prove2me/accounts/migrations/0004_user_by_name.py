from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_contested_profiles")]

    operations = [migrations.AddIndex("user", models.Index(fields=["username"], name="user_by_name"))]
