from django.db import migrations


class Migration(migrations.Migration):
    """Release 0.1.0 kept the first password with the last profile, which may be a stranger's."""

    dependencies = [("accounts", "0002_moderators")]

    operations = [
        migrations.RunSQL("UPDATE accounts_registration SET profile = '{}' WHERE contested", migrations.RunSQL.noop)
    ]
