"""The search index. Triggers on the theorems' table write it, so it is never stale, whoever changes a theorem.

The triggers, and the functions that split text into words, are in the migrations `search_triggers` and `common_words`.
A writer of theorems holds their environment's lock, which also keeps two of them from deadlocking over terms.
"""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Q

from theorems.models.theorems import Theorem

# In kB. Every search reads through the pending list, which by default grows to 4 MB.
PENDING_LIST = 128
SCOPE = ["environment_id", "status", "is_deprecated", "private_to"]
# Such a label has a title or a name of one word.
HAS_LONE_WORD = Q(label__regex=r"\| [^ ]+ \|")


class Indexed(models.Model):
    environment_id = models.IntegerField()
    private_to = models.UUIDField(null=True, help_text="The team of private work, or else its owner.")

    class Meta:
        abstract = True


class SearchEntry(Indexed):
    """What a search needs of a theorem and no more, since an exact total reads every row that matches."""

    theorem = models.OneToOneField(Theorem, models.CASCADE, primary_key=True, related_name="search_entry")
    created_at = models.DateTimeField()
    vote_count = models.IntegerField()
    size = models.IntegerField(help_text="Of the title and the name. The shorter they are, the closer a match.")
    is_deprecated = models.BooleanField()
    status = models.CharField(max_length=10)
    label = models.TextField(help_text="As words: `| title | name | tags, and camelCase words unsplit `.")
    title = models.TextField(db_collation="C", help_text="Its start, in lower case and without accents.")
    tags = ArrayField(models.TextField())
    stems = SearchVectorField(help_text="Of the description.")

    class Meta:
        verbose_name_plural = "search entries"
        indexes = [
            GinIndex(
                fields=["label"], opclasses=["gin_trgm_ops"], gin_pending_list_limit=PENDING_LIST, name="entry_label"
            ),
            GinIndex(fields=["stems"], gin_pending_list_limit=PENDING_LIST, name="entry_stems"),
            GinIndex(fields=["tags"], gin_pending_list_limit=PENDING_LIST, name="entry_tags"),
            models.Index(fields=["title"], name="entry_title"),
            # A whole-library list reads these alone, and not the table.
            models.Index(fields=SCOPE, name="entry_total"),
            models.Index(fields=["-created_at", "theorem"], include=SCOPE, name="entry_newest"),
            # Those of one status may all be old, and would come last in the index above.
            models.Index(
                fields=["status", "-created_at", "theorem"],
                include=[column for column in SCOPE if column != "status"],
                name="entry_newest_by_status",
            ),
            models.Index(fields=["-vote_count", "-created_at", "theorem"], include=SCOPE, name="entry_most_voted"),
            models.Index(
                fields=["private_to", "-created_at", "theorem"],
                include=[column for column in SCOPE if column != "private_to"],
                condition=Q(private_to__isnull=False),
                name="entry_private",
            ),
            # With these two, the best matches of a common word are found without reading the others.
            GinIndex(
                fields=["label"],
                opclasses=["gin_trgm_ops"],
                condition=HAS_LONE_WORD,
                gin_pending_list_limit=PENDING_LIST,
                name="entry_lone_word",
            ),
            models.Index(fields=["size", "-vote_count", "theorem"], name="entry_shortest"),
        ]

    def __str__(self) -> str:
        return self.label


class Term(Indexed):
    """A word of some labels, or a tag of some theorems that are not deprecated."""

    is_tag = models.BooleanField()
    text = models.TextField(db_collation="C")
    uses = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["is_tag", "text", "environment_id", "private_to"], nulls_distinct=False, name="term_once"
            )
        ]

    def __str__(self) -> str:
        return self.text


class WordTotal(Indexed):
    """How many entries a search for one common word finds. It has the columns of `SCOPE`, so it filters as they do.

    A word is common from the time when 20,000 public labels of an environment have it.
    """

    word = models.TextField(db_collation="C")
    status = models.CharField(max_length=10)
    is_deprecated = models.BooleanField()
    matches = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["environment_id", "private_to", "word", "status", "is_deprecated"],
                nulls_distinct=False,
                name="word_total_once",
            )
        ]

    def __str__(self) -> str:
        return self.word
