"""A mission's reading list: adding, editing and deleting."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse

from missions import captaincy, resources
from missions.api.resources import ResourceBody
from missions.models import Resource
from prove2me.moderation.actions import Prose
from prove2me.site.pages.missions import MissionForm
from prove2me.site.pages.views import Action, PersonalPage


class ResourceForm(forms.Form):
    title = forms.CharField()
    url = forms.CharField(label="Address", widget=forms.URLInput)
    type = forms.ChoiceField(choices=Resource.Type)
    description = Prose(required=False)


class ResourcesPage(MissionForm):
    template, form, schema = "mission/resources", ResourceForm, ResourceBody

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        listed = self.paged(resources.resources_of(self.reader, self.mission))
        commands = self.reader and captaincy.commands(self.reader, self.mission)
        return self.show(form=form, status=status, resources=listed, commands=commands)

    def submit(self, **values: Any) -> HttpResponse:
        resources.add(self.user, self.mission, **values)
        return self.done("The resource is added.", "resources", self.mission.pk)


class EditResourcePage(PersonalPage, MissionForm):
    template, form, schema = "mission/edit_resource", ResourceForm, ResourceBody

    @cached_property
    def resource(self) -> Resource:
        return resources.access_resource(self.user, self.kwargs["mission_id"], self.kwargs["resource_id"])

    def initial(self) -> dict[str, Any]:
        return {name: getattr(self.resource, name) for name in self.form.base_fields}

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        resources.require_author(self.user, self.resource)
        return super().show_form(form, status)

    def submit(self, **values: Any) -> HttpResponse:
        resources.edit(self.user, self.resource, **{"description": ""} | values)
        return self.done("The resource is saved.", "resources", self.mission.pk)


class ResourceAction(Action):
    stands_on = ("resources", "mission_id")


class DeleteResource(ResourceAction):
    def act(self, mission_id: UUID, resource_id: UUID) -> HttpResponse:
        resources.delete(self.user, resources.access_resource(self.user, mission_id, resource_id))
        return self.done("The resource is deleted.")
