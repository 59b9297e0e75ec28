from django.db import migrations

FORWARDS = """
CREATE FUNCTION theorems_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_ARGV[0];
END $$;

CREATE TRIGGER module_is_frozen BEFORE UPDATE ON theorems_module
FOR EACH ROW EXECUTE FUNCTION theorems_refuse_change('a checked module never changes');

CREATE TRIGGER module_import_is_frozen BEFORE UPDATE ON theorems_moduleimport
FOR EACH ROW EXECUTE FUNCTION theorems_refuse_change('a checked module never changes');

CREATE TRIGGER verdict_is_frozen BEFORE UPDATE ON theorems_verdict
FOR EACH ROW EXECUTE FUNCTION theorems_refuse_change('a verdict never changes: add another');

CREATE TRIGGER theorem_text_is_frozen
BEFORE UPDATE OF environment_id, module_id, name, module_name, preamble, formal_statement ON theorems_theorem
FOR EACH ROW WHEN (
    (OLD.environment_id, OLD.module_id, OLD.name, OLD.module_name, OLD.preamble, OLD.formal_statement) IS DISTINCT FROM
    (NEW.environment_id, NEW.module_id, NEW.name, NEW.module_name, NEW.preamble, NEW.formal_statement)
) EXECUTE FUNCTION theorems_refuse_change('published Lean text never changes');
"""


class Migration(migrations.Migration):
    dependencies = [("theorems", "0001_initial")]

    operations = [migrations.RunSQL(FORWARDS, "DROP FUNCTION theorems_refuse_change CASCADE")]
