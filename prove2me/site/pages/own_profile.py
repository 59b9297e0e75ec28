"""Editing one's own profile and picture."""

from typing import Any

from django import forms
from django.http import HttpResponse

from prove2me.accounts import profiles
from prove2me.accounts.api import schemas
from prove2me.accounts.models import AgeGroup, Gender
from prove2me.api.inputs import validate
from prove2me.moderation.actions import Prose
from prove2me.site.pages.views import Action, FormPage, PersonalPage

UNSAID = [("", "Not given")]
HIDDEN = "Not shown to anyone else."


class ProfileForm(forms.Form):
    username = forms.CharField()
    bio = Prose(label="About you", required=False, rows=5, help_text="Markdown, with formulas between $ signs.")
    affiliation = forms.CharField(required=False)
    location = forms.CharField(required=False)
    social_links = Prose(label="Links", required=False, help_text="Up to four https:// addresses, one on each line.")
    show_email = forms.BooleanField(label="Show my email address on my profile", required=False)
    age_group = forms.ChoiceField(choices=UNSAID + AgeGroup.choices, required=False, help_text=HIDDEN)
    gender = forms.ChoiceField(choices=UNSAID + Gender.choices, required=False, help_text=HIDDEN)
    country = forms.CharField(required=False, help_text=HIDDEN)
    region = forms.CharField(required=False, help_text=HIDDEN)
    occupation = forms.CharField(required=False, help_text=HIDDEN)


class EditProfilePage(PersonalPage, FormPage):
    template, form, schema = "edit_profile", ProfileForm, schemas.Profile

    def initial(self) -> dict[str, Any]:
        stored = {name: getattr(self.user, name) for name in self.form.base_fields}
        return stored | {"social_links": "\n".join(self.user.social_links)}

    def body_of(self, form: forms.Form) -> dict[str, Any]:
        return form.cleaned_data | {"social_links": form.cleaned_data["social_links"].split()}

    def submit(self, **values: Any) -> HttpResponse:
        profiles.update_profile(self.user, values)
        return self.done("Your profile is saved.", "profile", self.user.pk)


class PictureAction(Action):
    stands_on = ("edit_profile",)


class SetPicture(PictureAction):
    def act(self) -> HttpResponse:
        profiles.set_avatar(self.user, validate(schemas.AvatarForm, self.request.FILES.dict())["file"].read())
        return self.done("Your picture is saved.")


class RemovePicture(PictureAction):
    def act(self) -> HttpResponse:
        profiles.remove_avatar(self.user)
        return self.done("Your picture is removed.")
