from typing import Annotated, NotRequired, TypedDict

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.fields import ChoiceField, ClampedIntegerField, CommaList, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Invalid
from theorems.api.search import MAX_QUERY
from theorems.declarations import finding
from theorems.declarations.queries import Query
from theorems.environments import registry
from theorems.models import Theorem

MAX_USES = 10
MAX_OFFSET = 1000
UNFINISHED = "This environment's library is still being indexed, so results are missing: try again in a few minutes."
USES = "Full names of constants that are all in the type, with commas between them, such as `Nat.gcd,Dvd.dvd`."
CONCLUDES = "The constant at the head of the conclusion, such as `Eq` or `LE.le`."


class DeclarationsQuery(TypedDict):
    q: NotRequired[Annotated[str, TextField(max_length=MAX_QUERY, help_text="Words of the name or the docstring.")]]
    uses: NotRequired[Annotated[list[str], CommaList(child=TextField(), max_items=MAX_USES, help_text=USES)]]
    concludes: NotRequired[Annotated[str, TextField(help_text=CONCLUDES)]]
    source: Annotated[str, ChoiceField(["library", "platform", "all"], default="all")]
    env: NotRequired[Annotated[str, TextField(help_text="A mathlib_rev; the default environment if left out.")]]
    limit: Annotated[int, ClampedIntegerField(min_value=1, ceiling=100, default=20)]
    offset: Annotated[int, serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, default=0)]


class DeclarationReply(Schema):
    name = TextField()
    type = TextField(help_text="For a published definition as a whole, a `name : type` for each thing in it.")
    docstring = TextField(help_text="Its start. For published work, the description.")
    module = TextField(help_text="What to import.")
    theorem_id = serializers.UUIDField(allow_null=True, help_text="Null for the library.")
    status = ChoiceField(Theorem.Status.values, allow_null=True)


class DeclarationsReply(Schema):
    declarations = DeclarationReply(many=True)
    has_more = serializers.BooleanField()


class DeclarationsView(ApiView):
    @operation("Find lemmas and definitions in the library and in published work, best first.", reply=DeclarationsReply)
    def get(self, query: DeclarationsQuery) -> Response:
        asked = Query(query.get("q", ""), query.get("uses", []), query.get("concludes", "").strip())
        if not (asked.words or asked.uses or asked.concludes):
            raise Invalid("invalid", "Say what to find: words in `q`, constants in `uses`, or one in `concludes`.")
        environment = registry.find(query.get("env"))
        found = finding.search(self.user, environment, asked, query["source"], query["limit"], query["offset"])
        return self.reply(found) if found.is_complete else self.reply(found, warning=UNFINISHED)
