"""GET /health."""

from django.conf import settings
from django.db import DatabaseError, connection
from rest_framework.response import Response

from prove2me.api.fields import TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import PublicView
from prove2me.errors import Unavailable


class HealthReply(Schema):
    status = TextField()
    version = TextField()


class HealthView(PublicView):
    @operation("See whether the server is up. 503 while its database is down.", reply=HealthReply)
    def get(self) -> Response:
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1")
        except DatabaseError as error:
            down = Unavailable("database_down", "The server cannot reach its database: try again in a minute.")
            down.extra = {"status": "unavailable", "version": settings.API_VERSION}
            raise down from error
        return self.reply({"status": "ok", "version": settings.API_VERSION})
