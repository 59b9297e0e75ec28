import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

TEXT_IS_FROZEN = """
CREATE OR REPLACE TRIGGER theorem_text_is_frozen
BEFORE UPDATE OF environment_id, module_id, name, module_name, preamble, formal_statement ON theorems_theorem
FOR EACH ROW WHEN (
    (OLD.environment_id, OLD.name, OLD.module_name) IS DISTINCT FROM (NEW.environment_id, NEW.name, NEW.module_name)
    OR NOT ({may_change}) AND (OLD.module_id, OLD.preamble, OLD.formal_statement)
        IS DISTINCT FROM (NEW.module_id, NEW.preamble, NEW.formal_statement)
) EXECUTE FUNCTION theorems_refuse_change('published Lean text never changes');
"""


class Migration(migrations.Migration):
    dependencies = [
        ("teams", "0001_initial"),
        ("theorems", "0021_teams"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="FormerModule",
            fields=[
                (
                    "module",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="former",
                        serialize=False,
                        to="theorems.module",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recompilation",
            fields=[
                (
                    "theorem",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="recompilation",
                        serialize=False,
                        to="theorems.theorem",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="theorem",
            name="is_outdated",
            field=models.BooleanField(db_default=False, default=False, help_text="Its module imports a former one."),
        ),
        migrations.AddField(
            model_name="theorem",
            name="recompile_error",
            field=models.TextField(blank=True, db_default="", default="", help_text="Why it stays outdated."),
        ),
        migrations.AddField(
            model_name="theorem",
            name="replaced_at",
            field=models.DateTimeField(blank=True, help_text="When it last got a new module.", null=True),
        ),
        migrations.AlterField(
            model_name="publication",
            name="theorem",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="publications",
                to="theorems.theorem",
            ),
        ),
        migrations.AlterField(
            model_name="reduction",
            name="theorem_id",
            field=models.UUIDField(help_text="It may be deleted, if it is private."),
        ),
        migrations.AddConstraint(
            model_name="theorem",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("is_outdated", False),
                    models.Q(("is_private", True), ("status__in", ["Open", "Definition"])),
                    _connector="OR",
                ),
                name="theorem_outdated_is_private_and_open",
            ),
        ),
        migrations.AddField(
            model_name="formermodule",
            name="theorem",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="former_modules",
                to="theorems.theorem",
            ),
        ),
        migrations.AddField(
            model_name="recompilation",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="theorems.job"
            ),
        ),
        migrations.RunSQL(
            TEXT_IS_FROZEN.format(may_change="OLD.is_private AND NEW.is_private AND OLD.module_id <> NEW.module_id"),
            TEXT_IS_FROZEN.format(may_change="false"),
        ),
    ]
