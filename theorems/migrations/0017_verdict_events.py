from django.db import migrations, models

# For sketches that closed or reopened under release 0.1.0, which recorded neither.
CATCH_UP = """
WITH added AS (
    INSERT INTO theorems_verdict (submission_id, status, event, created_at, error_code, error_message, diagnostics,
                                  seconds, toolchain, library_revision, judge_version)
    SELECT sketch.id, sketch.status, CASE sketch.status WHEN 'ACCEPTED' THEN 'closed' ELSE 'reopened' END,
           coalesce(accepted_at, updated_at), error_code, error_message, diagnostics,
           seconds, toolchain, library_revision, judge_version
    FROM theorems_submission sketch JOIN theorems_verdict verdict ON verdict.id = sketch.verdict_id
    WHERE sketch.status IN ('ACCEPTED', 'SKETCH_ACCEPTED') AND verdict.status <> sketch.status
    RETURNING id, submission_id
)
UPDATE theorems_submission sketch SET verdict_id = added.id FROM added WHERE sketch.id = added.submission_id
"""


class Migration(migrations.Migration):
    dependencies = [("theorems", "0016_common_words")]

    operations = [
        migrations.AddField(
            "verdict",
            "event",
            models.CharField(
                choices=[("judged", "Judged"), ("closed", "Closed"), ("reopened", "Reopened")],
                db_default="judged",
                default="judged",
                max_length=8,
            ),
        ),
        migrations.RunSQL(CATCH_UP, migrations.RunSQL.noop),
    ]
