from django.contrib.postgres.operations import CreateExtension, UnaccentExtension
from django.db import migrations

# Queries go through these too, so both sides always split alike.
WORDS = r"""
CREATE FUNCTION search_plain(text) RETURNS text LANGUAGE sql STABLE
RETURN unaccent(normalize($1, NFKC));

-- Runs of letters and digits, in lower case and between single spaces. A possessive 's is dropped.
CREATE FUNCTION search_runs(text) RETURNS text LANGUAGE sql STABLE
RETURN trim(regexp_replace(regexp_replace(lower(search_plain($1)), '''s\M', '', 'g'), '[^[:alnum:]]+', ' ', 'g'));

-- The same, and split at humps too: isPrime, GCDMonoid.
CREATE FUNCTION search_words(text) RETURNS text LANGUAGE sql STABLE
RETURN search_runs(regexp_replace(
    regexp_replace(search_plain($1), '([[:lower:][:digit:]])([[:upper:]])', '\1 \2', 'g'),
    '([[:upper:]])([[:upper:]][[:lower:]])', '\1 \2', 'g'
));

CREATE FUNCTION search_label(title text, name text, tags text[]) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    words text := concat_ws(' | ', search_words(title), search_words(nullif(name, title)));
    others text[] := ARRAY(
        SELECT string_to_table(search_runs(concat_ws(' ', title, name, array_to_string(tags, ' '))), ' ')
        EXCEPT SELECT string_to_table(words, ' ')
    );
BEGIN
    RETURN format('| %s | %s ', words, array_to_string(others, ' '));
END $$;
"""

INDEXED = "id, environment_id, creator_id, is_private, created_at, vote_count, deprecated_at, status"
INDEXED += ", title, name, tags, description"


def store_entries(theorems: str) -> str:
    return f"""
    INSERT INTO theorems_searchentry (
        theorem_id, environment_id, private_to, created_at, vote_count, is_deprecated, status,
        size, label, title, tags, stems
    )
    SELECT
        id, environment_id, CASE WHEN is_private THEN creator_id END, created_at, vote_count,
        deprecated_at IS NOT NULL, status, length(title) + length(name), search_label(title, name, tags),
        left(lower(search_plain(title)), 160), tags, strip(to_tsvector('english', search_runs(left(description, 50000))))
    FROM {theorems} theorem
    ON CONFLICT (theorem_id) DO UPDATE SET
        private_to = excluded.private_to, created_at = excluded.created_at, vote_count = excluded.vote_count,
        is_deprecated = excluded.is_deprecated, status = excluded.status, size = excluded.size,
        label = excluded.label, title = excluded.title, tags = excluded.tags, stems = excluded.stems;
    """


def count_terms(**signs: int) -> str:
    """Add the terms of each named table's entries, or take them away."""
    entries = " UNION ALL ".join(f"SELECT {sign} AS sign, * FROM {table}" for table, sign in signs.items())
    return f"""
    WITH counted AS (
        INSERT INTO theorems_term AS known (is_tag, text, environment_id, private_to, uses)
        SELECT is_tag, text, environment_id, private_to, sum(sign)
        FROM ({entries}) entry, LATERAL (
            SELECT DISTINCT false, word FROM string_to_table(label, ' ') word
            WHERE length(word) BETWEEN 3 AND 40 AND word !~ '[0-9]'
            UNION ALL
            SELECT true, unnest(tags) WHERE NOT is_deprecated
        ) term(is_tag, text)
        GROUP BY 1, 2, 3, 4 HAVING sum(sign) <> 0 ORDER BY 1, 2, 3, 4
        ON CONFLICT ON CONSTRAINT term_once DO UPDATE SET uses = known.uses + excluded.uses
        RETURNING id, uses
    )
    SELECT array_agg(id) INTO unused FROM counted WHERE uses = 0;
    IF unused IS NOT NULL THEN
        DELETE FROM theorems_term WHERE id = ANY(unused);
    END IF;
    """


def trigger(name: str, event: str, table: str, body: str) -> migrations.RunSQL:
    """Once for a statement: row by row, a large one would rewrite a common term once for each of its rows."""
    old = "" if event == "INSERT" else "OLD TABLE AS old_rows"
    new = "" if event == "DELETE" else "NEW TABLE AS new_rows"
    forwards = f"""
    CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        unused bigint[];
    BEGIN
        {body}
        RETURN NULL;
    END $$;
    CREATE TRIGGER {name} AFTER {event} ON {table} REFERENCING {old} {new} EXECUTE FUNCTION {name}();
    """
    return migrations.RunSQL([forwards], f"DROP FUNCTION {name} CASCADE")


CHANGED = f"(SELECT {INDEXED} FROM new_rows EXCEPT SELECT {INDEXED} FROM old_rows)"


class Migration(migrations.Migration):
    dependencies = [("theorems", "0005_search")]

    operations = [
        UnaccentExtension(),
        CreateExtension("fuzzystrmatch"),
        migrations.RunSQL([WORDS], "DROP FUNCTION search_label, search_words, search_runs, search_plain"),
        trigger("search_add_terms", "INSERT", "theorems_searchentry", count_terms(new_rows=1)),
        trigger("search_change_terms", "UPDATE", "theorems_searchentry", count_terms(new_rows=1, old_rows=-1)),
        trigger("search_remove_terms", "DELETE", "theorems_searchentry", count_terms(old_rows=-1)),
        trigger("search_add_entries", "INSERT", "theorems_theorem", store_entries("new_rows")),
        trigger("search_change_entries", "UPDATE", "theorems_theorem", store_entries(CHANGED)),
        migrations.RunSQL([store_entries("theorems_theorem")], migrations.RunSQL.noop),
    ]
