"""GET /health."""

import shutil

from django.conf import settings
from django.db import DatabaseError
from rest_framework.response import Response

from prove2me.api.fields import TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import PublicView
from prove2me.database import sql
from prove2me.database.failures import DiskFull, disk_was_just_full
from prove2me.errors import Unavailable

# PostgreSQL extends its log by 16 MiB at a time, and a job needs room for its files.
MIN_FREE_BYTES = 64 * 2**20


class HealthReply(Schema):
    status = TextField()
    version = TextField()


class HealthView(PublicView):
    @operation("See whether the server is up. 503 while its database is down or its disk is full.", reply=HealthReply)
    def get(self) -> Response:
        unwell = {"status": "unavailable", "version": settings.API_VERSION}
        if disk_was_just_full() or shutil.disk_usage(settings.DATA_DIR).free < MIN_FREE_BYTES:
            raise DiskFull(**unwell)
        try:
            sql.run("SELECT 1")
        except DatabaseError as error:
            advice = "The server cannot reach its database: try again in a minute."
            raise Unavailable("database_down", advice, **unwell) from error
        return self.reply({"status": "ok", "version": settings.API_VERSION})
