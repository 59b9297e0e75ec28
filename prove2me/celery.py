"""The Celery application. Its configuration is the CELERY_ settings."""

import os
from typing import Any

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "prove2me.settings")

app = Celery("prove2me")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.setup_logging.connect
def keep_logging(**signal: Any) -> None:
    """Unless this signal has a receiver, a worker replaces the log level of our settings with Celery's."""
