from django.contrib.auth.password_validation import CommonPasswordValidator, validate_password
from django.core.exceptions import ValidationError

from prove2me.errors import Invalid

VALIDATORS = [CommonPasswordValidator()]


def require_uncommon(password: str) -> None:
    """Call it wherever a password is set. Logging in with a common one still works."""
    try:
        validate_password(password, password_validators=VALIDATORS)
    except ValidationError:
        message = "This password is one of the commonest, so it is easy to guess: choose another."
        raise Invalid("common_password", message, fields={"password": [message]}) from None
