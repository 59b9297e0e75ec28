import importlib

from django.contrib.postgres.indexes import GinIndex
from django.db import migrations, models

trigger = importlib.import_module("theorems.migrations.0006_search_triggers").trigger

COMMON = 20_000
# The same as `text_search._tiers` for one known word. A test holds the two equal.
MATCHES = """
entry.environment_id = common.environment_id
AND (entry.label LIKE '%' || common.word || '%' OR entry.stems @@ common.query)
"""
COUNTED = "environment_id, private_to, status, is_deprecated, label, stems"


def add_matches(words: str, entries: str) -> str:
    """Each entry counts with its `sign`. A row stays at 0, since the rows also say which words are common."""
    return f"""
    WITH common AS MATERIALIZED (
        SELECT *, plainto_tsquery('english', word) AS query FROM ({words}) words
    )
    INSERT INTO theorems_wordtotal AS known (environment_id, private_to, word, status, is_deprecated, matches)
    SELECT entry.environment_id, private_to, word, status, is_deprecated, sum(sign)
    FROM common JOIN ({entries}) entry ON {MATCHES}
    GROUP BY 1, 2, 3, 4, 5 HAVING sum(sign) <> 0 ORDER BY 1, 2, 3, 4, 5
    ON CONFLICT ON CONSTRAINT word_total_once DO UPDATE SET matches = known.matches + excluded.matches;
    """


def changed(**signs: int) -> str:
    """Add the entries of each named table to the totals of the common words, or take them away."""
    words = f"""
    SELECT DISTINCT environment_id, word FROM theorems_wordtotal
    WHERE environment_id = ANY(ARRAY(SELECT DISTINCT environment_id FROM {next(iter(signs))})) AND private_to IS NULL
    """
    entries = " UNION ALL ".join(f"SELECT {sign} AS sign, {COUNTED} FROM {table}" for table, sign in signs.items())
    return add_matches(words, entries)


def newly_common(entries: str) -> str:
    """Count, over the whole index, those words of these entries that have become common."""
    words = f"""
    SELECT environment_id, word FROM (
        SELECT DISTINCT environment_id, word COLLATE "C" FROM {entries}, string_to_table(label, ' ') word
    ) used
    WHERE (
        SELECT uses FROM theorems_term
        WHERE NOT is_tag AND text = used.word AND environment_id = used.environment_id AND private_to IS NULL
    ) >= {COMMON} AND NOT EXISTS (
        SELECT FROM theorems_wordtotal
        WHERE environment_id = used.environment_id AND private_to IS NULL AND word = used.word
    )
    """
    count = add_matches(words, "SELECT 1 AS sign, * FROM theorems_searchentry")
    # Without the IF, every publication would plan that scan, and might start it.
    return f"IF EXISTS ({words}) THEN {count} END IF;"


class Migration(migrations.Migration):
    dependencies = [("theorems", "0015_private_descriptions")]

    operations = [
        migrations.CreateModel(
            name="WordTotal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("environment_id", models.IntegerField()),
                ("private_to", models.UUIDField(help_text="The owner of private work.", null=True)),
                ("word", models.TextField(db_collation="C")),
                ("status", models.CharField(max_length=10)),
                ("is_deprecated", models.BooleanField()),
                ("matches", models.IntegerField()),
            ],
        ),
        migrations.AddConstraint(
            "wordtotal",
            models.UniqueConstraint(
                fields=("environment_id", "private_to", "word", "status", "is_deprecated"),
                name="word_total_once",
                nulls_distinct=False,
            ),
        ),
        migrations.AddIndex(
            "searchentry",
            GinIndex(
                condition=models.Q(("label__regex", r"\| [^ ]+ \|")),
                fields=["label"],
                gin_pending_list_limit=128,
                name="entry_lone_word",
                opclasses=["gin_trgm_ops"],
            ),
        ),
        migrations.AddIndex(
            "searchentry", models.Index(fields=["size", "-vote_count", "theorem"], name="entry_shortest")
        ),
        # Triggers run in the order of their names, so this one sees the terms that `search_add_terms` has counted.
        trigger("search_add_totals", "INSERT", "theorems_searchentry", changed(new_rows=1) + newly_common("new_rows")),
        trigger("search_change_totals", "UPDATE", "theorems_searchentry", changed(new_rows=1, old_rows=-1)),
        trigger("search_remove_totals", "DELETE", "theorems_searchentry", changed(old_rows=-1)),
        migrations.RunSQL([f"DO $$ BEGIN {newly_common('theorems_searchentry')} END $$"], migrations.RunSQL.noop),
    ]
