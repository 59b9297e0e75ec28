"""A form that could not be accepted because its login or its CSRF token had ended. Its sender can send it again."""

from dataclasses import astuple, dataclass
from typing import Self

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from prove2me import typed


@dataclass(frozen=True)
class Held:
    address: str
    fields: typed.Fields

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        return cls(request.get_full_path(), typed.fields_of(request))

    @classmethod
    def carried_by(cls, request: HttpRequest) -> Self | None:
        try:
            return cls(*signing.loads(request.POST.get("held", ""), salt=__name__))
        except signing.BadSignature:
            return None

    @property
    def packed(self) -> str:
        return signing.dumps(astuple(self), salt=__name__)

    @property
    def texts(self) -> list[str]:
        return typed.texts(self.fields)

    def offer(self, request: HttpRequest, status: int = 200) -> HttpResponse:
        response = render(request, "pages/held.html", {"held": self}, status=status)
        add_never_cache_headers(response)
        return response
