"""Refusals that any layer may raise. Each message is a sentence that names the cause and the fix."""

from typing import Any


class StartupError(Exception):
    """This machine or its configuration keeps a command from running. The text is for the operator."""


class ApiError(Exception):
    """Becomes the reply `{"error": message, "code": code, **extra}`."""

    def __init__(self, status: int, code: str, message: str, /, **extra: Any) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.extra = extra

    @property
    def body(self) -> dict[str, Any]:
        return {"error": self.message, "code": self.code, **self.extra}


class Invalid(ApiError):
    def __init__(self, code: str, message: str, **extra: Any) -> None:
        super().__init__(400, code, message, **extra)


class Unauthorized(ApiError):
    def __init__(self, code: str, message: str, **extra: Any) -> None:
        super().__init__(401, code, message, **extra)


class Forbidden(ApiError):
    def __init__(self, code: str, message: str, **extra: Any) -> None:
        super().__init__(403, code, message, **extra)


class NotFound(ApiError):
    """Raise it bare for an id, so that absent, malformed and private ones get identical replies."""

    def __init__(
        self,
        code: str = "not_found",
        message: str = "Not found: check the id, and that the path is under /api/v1 and has no trailing slash.",
        **extra: Any,
    ) -> None:
        super().__init__(404, code, message, **extra)


class Conflict(ApiError):
    def __init__(self, code: str, message: str, **extra: Any) -> None:
        super().__init__(409, code, message, **extra)


class TooLarge(ApiError):
    def __init__(self, code: str, message: str, **extra: Any) -> None:
        super().__init__(413, code, message, **extra)


class TooMany(ApiError):
    """`retry_after`, in seconds, is also sent as the Retry-After header."""

    def __init__(self, code: str, message: str, *, retry_after: int = 30, **extra: Any) -> None:
        super().__init__(429, code, message, retry_after=retry_after, **extra)


class Unavailable(ApiError):
    def __init__(self, code: str, message: str, **extra: Any) -> None:
        super().__init__(503, code, message, **extra)
