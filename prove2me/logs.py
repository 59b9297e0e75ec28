"""Log lines that say what they are about, for people or as JSON."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from django.core.mail import mail_admins

_fields: ContextVar[Mapping[str, object]] = ContextVar("fields", default=MappingProxyType({}))


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Whatever is logged inside the block carries these."""
    token = _fields.set({**_fields.get(), **fields})
    try:
        yield
    finally:
        _fields.reset(token)


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return super().formatMessage(record) + "".join(f" {name}={value}" for name, value in _fields.get().items())


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **_fields.get(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class AdminMail(logging.Handler):
    """Mails the log line alone. Django's handler adds the settings and the request, with passwords and private work."""

    unavailable_at = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        # While the server is busy or its disk is full, every request says so. One email a minute is enough.
        if getattr(record, "status_code", None) == 503:
            if record.created < self.unavailable_at + 60:
                return
            self.unavailable_at = record.created
        subject = " ".join(record.getMessage().split())[:200]
        mail_admins(subject, self.format(record), fail_silently=True)
