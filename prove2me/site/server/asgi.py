"""The ASGI application."""

import os
import warnings

from django.conf import settings
from django.core.asgi import get_asgi_application

from prove2me.site.mcp.serving import WithMcp
from prove2me.site.server.long_polls import Holding

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "prove2me.settings")

# Only the web process pools: there each request has a new thread, and would otherwise have a new connection.
# With a connection for every thread, the timeout is reached only when the database is down.
# The pool retries with ever longer pauses, so it gives up early, and the next request makes it try afresh.
pool = {"min_size": 1, "max_size": settings.WEB_THREADS, "timeout": 5, "reconnect_timeout": 3}
settings.DATABASES["default"].setdefault("OPTIONS", {})["pool"] = pool
settings.DATABASES["default"]["LOCK_SECONDS"] = 3

# A static file is read whole, which `Holding` does with every reply anyway.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

application = WithMcp(Holding(get_asgi_application()))
