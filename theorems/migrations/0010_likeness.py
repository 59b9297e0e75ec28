from django.db import migrations

INDEXED = "id, environment_id, creator_id, is_private, module_id, title, name, formal_statement"


def store(theorems: str) -> str:
    return f"""
    INSERT INTO theorems_likeness (theorem_id, environment_id, private_to, traits)
    SELECT id, environment_id, CASE WHEN is_private THEN creator_id END, ARRAY(
        SELECT unnest(constants) FROM theorems_module WHERE id = theorem.module_id
        UNION
        SELECT '~' || word FROM string_to_table(search_words(title || ' ' || name), ' ') word
        WHERE length(word) BETWEEN 2 AND 40 AND word !~ '^[0-9]+$'
    )
    FROM {theorems} theorem WHERE formal_statement <> ''
    ON CONFLICT (theorem_id) DO UPDATE SET private_to = excluded.private_to, traits = excluded.traits;
    """


def count(**signs: int) -> str:
    """Add the traits of each named table's public rows, or take them away. Every theorem has the empty trait."""
    rows = " UNION ALL ".join(f"SELECT {sign} AS sign, * FROM {table}" for table, sign in signs.items())
    return f"""
    INSERT INTO theorems_trait AS known (text, environment_id, uses)
    SELECT text, environment_id, sum(sign) FROM ({rows}) likeness, unnest(array_append(traits, '')) text
    WHERE private_to IS NULL GROUP BY 1, 2 HAVING sum(sign) <> 0 ORDER BY 1, 2
    ON CONFLICT ON CONSTRAINT trait_once DO UPDATE SET uses = known.uses + excluded.uses;
    """


def trigger(name: str, event: str, table: str, body: str) -> migrations.RunSQL:
    old = "" if event == "INSERT" else "OLD TABLE AS old_rows"
    new = "" if event == "DELETE" else "NEW TABLE AS new_rows"
    forwards = f"""
    CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} RETURN NULL; END $$;
    CREATE TRIGGER {name} AFTER {event} ON {table} REFERENCING {old} {new} EXECUTE FUNCTION {name}();
    """
    return migrations.RunSQL([forwards], f"DROP FUNCTION {name} CASCADE")


CHANGED = f"(SELECT {INDEXED} FROM new_rows EXCEPT SELECT {INDEXED} FROM old_rows)"


class Migration(migrations.Migration):
    dependencies = [("theorems", "0009_memory")]

    operations = [
        trigger("likeness_add_traits", "INSERT", "theorems_likeness", count(new_rows=1)),
        trigger("likeness_change_traits", "UPDATE", "theorems_likeness", count(new_rows=1, old_rows=-1)),
        trigger("likeness_remove_traits", "DELETE", "theorems_likeness", count(old_rows=-1)),
        trigger("likeness_add", "INSERT", "theorems_theorem", store("new_rows")),
        trigger("likeness_change", "UPDATE", "theorems_theorem", store(CHANGED)),
        migrations.RunSQL([store("theorems_theorem")], migrations.RunSQL.noop),
    ]
