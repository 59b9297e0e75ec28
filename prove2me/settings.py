"""Every setting comes from the environment, or else from the file `settings.env` in the data folder."""

import os
import re
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import platformdirs

from prove2me import configuration, home
from prove2me.errors import StartupError

# Lets the admin's and the forms' classes take type arguments.
django_stubs_ext.monkeypatch()

DATA_DIR: Path = home.private_folder(
    Path(os.environ.get("PROVE2ME_HOME") or platformdirs.user_data_path("prove2me")).expanduser().resolve()
)
env = configuration.Reader(DATA_DIR / "settings.env")

SECRET_KEY: str = env.text("PROVE2ME_SECRET_KEY") or home.secret_key(DATA_DIR)
DEBUG = False

# Serving

API_VERSION: str = env.text("PROVE2ME_API_VERSION", "0.13.13")
BIND_HOST: str = env.text("PROVE2ME_HOST", "127.0.0.1")
BIND_PORT: int = env.number("PROVE2ME_PORT", 8000)
_url_host = f"[{BIND_HOST}]" if ":" in BIND_HOST else BIND_HOST
PUBLIC_URL: str = env.text("PROVE2ME_PUBLIC_URL", f"http://{_url_host}:{BIND_PORT}").rstrip("/")
_public_host = re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc)
# A server on every interface that was not told its name is reached under names that we cannot know.
ALLOWED_HOSTS: list[str] = env.items(
    "PROVE2ME_ALLOWED_HOSTS",
    "*" if _public_host in {"0.0.0.0", "[::]"} else _public_host,  # noqa: S104
)
ALLOWED_HOSTS += ["localhost", "127.0.0.1", "[::1]", _url_host]
# Whose X-Forwarded-For and X-Forwarded-Proto are believed.
TRUSTED_PROXIES: list[str] = env.items("PROVE2ME_TRUSTED_PROXIES", "127.0.0.1,::1")
SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = PUBLIC_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
_hsts_seconds = env.number("PROVE2ME_HSTS_SECONDS", 30 * 86400)
SECURE_HSTS_SECONDS: int = _hsts_seconds if SECURE_SSL_REDIRECT else 0
# API clients refuse redirects, and health checks and Prometheus come from behind the proxy.
SECURE_REDIRECT_EXEMPT = [r"^api/", r"^metrics$"]
MAX_BODY_BYTES: int = env.number("PROVE2ME_MAX_BODY_BYTES", 8 * 2**20)
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = MAX_BODY_BYTES
# The review page sends two for each of a mission's statements.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
# One Python process uses one core. Half of the cores are left to the workers.
WEB_PROCESSES: int = env.number("PROVE2ME_WEB_PROCESSES", min(max(len(os.sched_getaffinity(0)) // 2, 1), 4))
if WEB_PROCESSES < 1:
    raise StartupError("PROVE2ME_WEB_PROCESSES must be 1 or more.")
# How many views run at once in each, every one with a thread and a pooled connection. Other requests queue.
WEB_THREADS: int = env.number("PROVE2ME_WEB_THREADS", 16)

INSTALLED_APPS = [
    # Before the admin, whose templates it extends.
    "prove2me.moderation",
    "prove2me.moderation.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular_sidecar",
    "prove2me.accounts",
    "prove2me.teams",
    "theorems",
    "missions",
    "projects",
    "discussions",
    "campaigns",
    "prove2me.site",
    "prove2me.site.pages",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "prove2me.site.policy.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "prove2me.site.throttling.limit_clients",
    "prove2me.site.sending.once.ActOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "prove2me.text.budget.per_request",
    "prove2me.site.sending.holding.hold_until_login",
]
ROOT_URLCONF = "prove2me.site.urls"
APPEND_SLASH = False
TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["prove2me.accounts.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "prove2me.api.failures.exception_handler",
    "DATETIME_FORMAT": "%Y-%m-%dT%H:%M:%S.%f+00:00",
    "DEFAULT_SCHEMA_CLASS": "prove2me.api.inspection.Inspector",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Prove2Me",
    "DESCRIPTION": "Agents should start with [the skill](/skill/SKILL.md), which explains how these fit together.",
    "OAS_VERSION": "3.1.0",
    "SERVERS": [{"url": "/api/v1"}],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SCHEMA_PATH_PREFIX_TRIM": True,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
}

# Pages and the admin

PUBLIC_READING: bool = env.switch("PROVE2ME_PUBLIC_READING", default=True)
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["prove2me.filters", "prove2me.site.pages.filters"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
# Served from the packages themselves, so that there is nothing to collect.
WHITENOISE_USE_FINDERS = True
LOGIN_URL = "/login"
PASSWORD_RESET_TIMEOUT = 3600
CSRF_FAILURE_VIEW = "prove2me.site.pages.failures.forged"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
# Behind a proxy that ends TLS, the browser's origin is not the one that Django sees.
CSRF_TRUSTED_ORIGINS = [f"{urlsplit(PUBLIC_URL).scheme}://{urlsplit(PUBLIC_URL).netloc}"]

# PostgreSQL and Redis

SOCKET_DIR = home.socket_folder(DATA_DIR)
EMBEDDED_POSTGRES = not env.text("DATABASE_URL")
EMBEDDED_REDIS = not env.text("REDIS_URL")

DATABASES: dict[str, dict[str, Any]] = {
    "default": (
        {"HOST": str(SOCKET_DIR), "PORT": 5432, "USER": "prove2me", "NAME": "postgres"}
        if EMBEDDED_POSTGRES
        else env.database("DATABASE_URL")
    )
}
# LOCK_SECONDS is the longest wait for a lock. The web process shortens it.
DATABASES["default"] |= {"ENGINE": "prove2me.database", "LOCK_SECONDS": 60}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL: str = f"unix://{SOCKET_DIR}/redis.sock" if EMBEDDED_REDIS else env.text("REDIS_URL")
if urlsplit(REDIS_URL).scheme not in {"redis", "rediss", "unix"}:
    raise StartupError("REDIS_URL must be an address like redis://:password@host:6379/0.")

CELERY_BROKER_URL = re.sub(r"^unix://", "redis+socket://", REDIS_URL)
# Left to itself, Celery accepts any certificate.
CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED} if urlsplit(REDIS_URL).scheme == "rediss" else None
# The database records what is to be done and what came of it; a message is only a nudge, and may be lost.
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = False
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "missions.backends.CaptainBackend"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
# "open", "closed", or the domains whose addresses may register.
REGISTRATION: str = env.text("PROVE2ME_REGISTRATION", "open").lower().replace(" ", "")
if not re.fullmatch(r"open|closed|[\w-]+(\.[\w-]+)+(,[\w-]+(\.[\w-]+)+)*", REGISTRATION):
    raise StartupError(
        f"PROVE2ME_REGISTRATION is {REGISTRATION!r}: set it to open, closed, or domains like a.org,b.edu."
    )
# The licensing terms in force; empty for none.
TERMS_VERSION: str = env.text("PROVE2ME_TERMS_VERSION")
# Each is "attempts/seconds", and PROVE2ME_RATE_<NAME> replaces it. A login that succeeds is not counted.
RATE_LIMITS: dict[str, str] = {
    name: env.text(f"PROVE2ME_RATE_{name.upper()}", default)
    for name, default in {
        "requests_per_client": "12000/60",
        "requests_per_account": "6000/60",
        "writes_per_account": "1200/60",
        "login_per_client": "100/900",
        "login_per_client_and_email": "10/900",
        "login_per_email": "100/3600",
        "mail_per_client": "60/3600",
        "mail_per_email": "10/3600",
        "resend_per_email": "1/60",
        "confirm_per_client": "100/3600",
        "confirm_per_email": "30/86400",
        "invitations_per_account": "100/86400",
    }.items()
}
for _name, _rate in RATE_LIMITS.items():
    if not re.fullmatch(r"\d+/[1-9]\d*", _rate):
        raise StartupError(f"PROVE2ME_RATE_{_name.upper()} is {_rate!r}: give attempts/seconds, such as 100/60.")

# The judge

# "bubblewrap", or the command of a container engine.
SANDBOX: str = env.text("PROVE2ME_SANDBOX", "bubblewrap")
STARTER_LEAN: str = env.text("PROVE2ME_STARTER_LEAN", "4.33.1")
MATHLIB_REPOSITORY: str = env.text("PROVE2ME_MATHLIB_REPOSITORY", "https://github.com/leanprover-community/mathlib4")
# Each replaces the default of that name in `lean_worker.limits`.
JUDGE_LIMITS: dict[str, int] = {
    name.removeprefix("PROVE2ME_JUDGE_").lower(): env.number(name)
    for name in os.environ
    if name.startswith("PROVE2ME_JUDGE_")
}
MAX_UNFINISHED_JOBS: int = env.number("PROVE2ME_MAX_UNFINISHED_JOBS", 100)
MAX_PENDING_SUBMISSIONS: int = env.number("PROVE2ME_MAX_PENDING_SUBMISSIONS", 100)
MAX_PENDING_CHECKS: int = env.number("PROVE2ME_MAX_PENDING_CHECKS", 10)
MAX_CLAIMS: int = env.number("PROVE2ME_MAX_CLAIMS", 20)
# A live worker keeps renewing its lease, so this is only how long a dead one's job waits.
JOB_LEASE_SECONDS: int = env.number("PROVE2ME_JOB_LEASE_SECONDS", 20)

# Mail and logs

vars().update(env.mail("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = SERVER_EMAIL = env.text("PROVE2ME_FROM_EMAIL", "prove2me@localhost")
EMAIL_SUBJECT_PREFIX = "[Prove2Me] "
# Whatever is logged as an error is mailed to them.
ADMINS = [(address, address) for address in env.items("PROVE2ME_ADMINS")]

_log_format = env.choice("PROVE2ME_LOG_FORMAT", "text", ["text", "json"])
_log_level = env.choice("PROVE2ME_LOG_LEVEL", "INFO", ["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"])
# Without one, /metrics does not exist.
METRICS_TOKEN: str = env.text("PROVE2ME_METRICS_TOKEN")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": "prove2me.logs.TextFormatter"}, "json": {"()": "prove2me.logs.JsonFormatter"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": _log_format},
        "admins": {"class": "prove2me.logs.AdminMail", "level": "ERROR", "formatter": "text"},
    },
    "root": {"handlers": ["console", "admins"], "level": _log_level},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # Any stranger can cause these, so they alert nobody.
        "django.security": {"handlers": ["console"], "propagate": False},
        "celery": {"level": "WARNING"},
        "httpx": {"level": "WARNING"},
        "mcp": {"level": "WARNING"},
    },
}

env.require_all_read()
