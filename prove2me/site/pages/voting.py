"""Each button sends the vote that should stand, so an old page cannot withdraw a vote by repeating it."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from missions import resources
from missions.api.resources import ResourceVoteBody
from prove2me.api.inputs import validate
from prove2me.site.pages.resources import ResourceAction
from prove2me.site.pages.views import Action
from theorems.curation import votes


def _value(request: HttpRequest) -> int:
    return validate(ResourceVoteBody, request.POST.dict())["vote_value"]


class Vote(Action):
    def origin(self) -> str:
        return reverse(self.kwargs["target_type"], args=[self.kwargs["target_id"]])

    def act(self, target_type: str, target_id: UUID) -> HttpResponse:
        votes.put(self.user, target_type, target_id, _value(self.request))
        return redirect(self.origin())


class VoteOnResource(ResourceAction):
    def act(self, mission_id: UUID, resource_id: UUID) -> HttpResponse:
        resources.vote(self.user, resources.access_resource(self.user, mission_id, resource_id), _value(self.request))
        return redirect(f"{self.origin()}#resource-{resource_id}")
