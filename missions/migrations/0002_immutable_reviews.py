from django.db import migrations

FORWARDS = """
CREATE TRIGGER review_is_frozen BEFORE UPDATE ON missions_review
FOR EACH ROW EXECUTE FUNCTION theorems_refuse_change('a review never changes');
"""


class Migration(migrations.Migration):
    dependencies = [("missions", "0001_initial"), ("theorems", "0002_immutable_rows")]

    operations = [migrations.RunSQL(FORWARDS, "DROP TRIGGER review_is_frozen ON missions_review")]
