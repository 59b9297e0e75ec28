from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("missions", "0003_resources_by_age")]

    operations = [migrations.RenameModel("Item", "ProposalItem")]
