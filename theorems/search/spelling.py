"""The known words that are nearest to a misspelt one."""

import string

from django.db.models import Func, IntegerField, QuerySet, Sum, Value

from theorems.models import Term

SHORTEST, LONGEST = 4, 40
TWO_EDITS_FROM = 7
MOST_SPELLINGS = 3


def corrections(word: str, known: QuerySet[Term]) -> list[str]:
    """The most used of the nearest. A word is misspelt when no known word starts with it."""
    if not (SHORTEST <= len(word) <= LONGEST and word.isalpha()) or known.filter(text__startswith=word).exists():
        return []
    if nearest := _most_used(known.filter(text__in=_one_edit_from(word))):
        return nearest
    # Two edits have too many results to list, and may leave few trigrams. So this trusts the first letter.
    allowed = 2 if len(word) >= TWO_EDITS_FROM else 1
    edits = Func("text", Value(word), allowed, function="levenshtein_less_equal", output_field=IntegerField())
    return _most_used(known.filter(text__startswith=word[0]).alias(edits=edits).filter(edits__lte=allowed))


def _one_edit_from(word: str) -> set[str]:
    """With one letter left out, swapped with the next, replaced or added."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return {
        *(start + end[1:] for start, end in cuts),
        *(start + end[:2][::-1] + end[2:] for start, end in cuts),
        *(start + letter + end[skip:] for start, end in cuts for letter in string.ascii_lowercase for skip in (0, 1)),
    }


def _most_used(terms: QuerySet[Term]) -> list[str]:
    ranked = terms.values_list("text").annotate(count=Sum("uses")).order_by("-count", "text")
    return [text for text, _ in ranked[:MOST_SPELLINGS]]
