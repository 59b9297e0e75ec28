from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from prove2me.site import profiles
from prove2me.site.pages import pasted
from prove2me.site.pages.views import PageView
from prove2me.site.users import MAX_PREFIX, UsersQuery


class PeoplePage(PageView):
    template = "people"

    def get(self, request: HttpRequest) -> HttpResponse:
        if place := pasted.place_of(self):
            return redirect(place)
        query = self.query(UsersQuery, q=pasted.text_of(self, MAX_PREFIX))
        return self.show(people=self.paged(profiles.directory(**query), 50))


class ProfilePage(PageView):
    template = "profile"

    def get(self, request: HttpRequest, user_id: UUID) -> HttpResponse:
        person = profiles.access_user(user_id)
        return self.show(person=person, submitted=profiles.submitted(person), solved=profiles.solved(person))
