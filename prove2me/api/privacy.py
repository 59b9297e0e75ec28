"""A request for privacy is honoured or refused, and never ignored: what becomes public stays public."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Annotated, Any, TypedDict
from uuid import UUID

from rest_framework import serializers

from prove2me.api.fields import ChoiceField
from prove2me.api.inputs import Key, validate
from prove2me.api.parts import MAX_NAME, Part
from prove2me.api.validation import filled
from prove2me.errors import Invalid

VISIBILITIES = ["public", "private"]
SPELLINGS = ["private", "visibility"]
YES = {"true", "1", "yes", "on", "t", "y"}
NO = {"false", "0", "no", "off", "f", "n"}
HIDDEN = "private|secret|hidden|unlisted|confidential"
TEAM_IS_PRIVATE = "A team's work is private, so `team_id` contradicts `private` or `visibility`: send only one."


class VisibilityField(ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data) == "private"


class Privacy(TypedDict, total=False):
    """For the body of each route that lets its caller choose."""

    is_private: Annotated[bool, Key("private"), Key("visibility", VisibilityField(VISIBILITIES))]
    team_id: Annotated[UUID | None, serializers.UUIDField(help_text="A team of yours. It implies `private`.")]


def is_chosen(parts: Sequence[Part]) -> bool:
    """Whether the route lets its caller choose, and the caller chose privacy. Refuses a contradiction."""
    spellings = [{key: part.sent.get(key)} for part in parts for key in SPELLINGS if key in part.known]
    choices = {validate(Privacy, filled(each)).get("is_private") for each in spellings}
    if choices >= {True, False}:
        raise Invalid("contradictory_privacy", "`private` and `visibility` contradict each other: send only one.")
    if any(part.sent.get("team_id") for part in parts if {"team_id", "private"} <= part.known.keys()):
        if False in choices:
            raise Invalid("contradictory_privacy", TEAM_IS_PRIVATE)
        return True
    return True in choices


def honour(parts: Sequence[Part], is_private: Callable[[], bool]) -> None:
    """Refuses a write whose unknown keys ask for privacy, unless it is private. Then only a team is warned of."""
    asking = [key for part in parts for key, value in part.unknown if _asks_for_privacy(key, value)]
    if asking and not is_private():
        fix = (
            'Send `"private": true` or `team_id` at the top level of the body instead.'
            if any("private" in part.known for part in parts)
            else "This request cannot be kept private. Send it without that key only if it may be public."
        )
        raise Invalid("privacy_not_honoured", f"`{asking[0][:MAX_NAME]}` asks for privacy, so nothing was done. {fix}")
    for part in parts if asking else ():
        part.unknown = [each for each in part.unknown if _names_a_team(each[0]) or not _asks_for_privacy(*each)]


def _asks_for_privacy(key: str, value: object) -> bool:
    """Whether an unknown key seems to ask for privacy, as `Private: true`, `public: false` or `mode: "private"` do."""
    if isinstance(value, Mapping):
        return any(_asks_for_privacy(*each) for each in value.items())
    if isinstance(value, list):
        return any(_asks_for_privacy(key, each) for each in value)
    word, text = re.sub("[^a-z]", "", key.lower()), "" if value is None else str(value).strip().lower()
    if _is_near(word.removeprefix("is"), ["private", "privacy"]):
        return text not in {"", "public", *NO}
    if _is_near(word, ["visibility"]):
        return text not in {"", "public", *YES}
    if _names_a_team(key):
        return text not in {"", *NO}
    if text in YES:
        return bool(re.search(HIDDEN, word))
    return bool(re.search("publi[cs]|visible", word) if text in NO else re.fullmatch(HIDDEN, text))


def _names_a_team(key: str) -> bool:
    word = re.sub("[^a-z]", "", key.lower())
    return word in {"team", "teams", "teamname"} or _is_near(word, ["teamid"])


def _is_near(word: str, targets: Collection[str]) -> bool:
    """At most one letter is missing, added, wrong or out of place."""
    return any(abs(len(word) - len(each)) <= 1 and _shortened(word) & _shortened(each) for each in targets)


def _shortened(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(len(word) + 1)}
