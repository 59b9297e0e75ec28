from django.db import migrations, models

# Release 0.1.0 did not record when work was made public, so any version of a once private lesson may be from that time.
HIDE = """
UPDATE discussions_lessonversion version SET is_private = true
FROM discussions_lesson lesson JOIN discussions_lesson_theorems tie ON tie.lesson_id = lesson.id
JOIN theorems_theorem theorem ON theorem.id = tie.theorem_id
LEFT JOIN theorems_publication publication ON publication.theorem_id = theorem.id
WHERE version.lesson_id = lesson.id AND lesson.author_id = theorem.creator_id AND version.editor_id = lesson.author_id
AND (theorem.is_private OR publication.is_private)
"""


class Migration(migrations.Migration):
    dependencies = [("discussions", "0002_lessons")]

    operations = [
        migrations.AddField(
            "lessonversion",
            "is_private",
            models.BooleanField(default=False, help_text="Written while the work was private. It stays so."),
        ),
        migrations.RunSQL(HIDE, migrations.RunSQL.noop),
    ]
