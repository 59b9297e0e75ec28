"""The Celery application. Its configuration is the CELERY_ settings."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "prove2me.settings")

app = Celery("prove2me")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
