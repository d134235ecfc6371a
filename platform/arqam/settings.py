"""Every setting, driven by the environment. docs/operators.md lists the variables."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONCE, NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from arqam import environment

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates and static files inside the package; a checkout keeps them at its top.
ASSET_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parents[1]
DATA_DIR = environment.data_folder()
# For work in progress that is too large for memory. The system's own temporary folder is often small.
SCRATCH_DIR = DATA_DIR / "scratch"
SCRATCH_DIR.mkdir(mode=0o700, exist_ok=True)
CACHE_DIR = DATA_DIR / "cache"
CACHE_BYTES = environment.number("ARQAM_WAV_CACHE_MB", 512) * 2**20

MAX_SECONDS = environment.number("ARQAM_MAX_SECONDS", 180)
MAX_AUDIO_BYTES = environment.number("ARQAM_MAX_AUDIO_MB", 64) * 2**20
# With room for the rest of a form.
MAX_BODY_BYTES = MAX_AUDIO_BYTES + 2**16
MAX_IMPORT_UPLOAD_BYTES = 500 * 2**20
MAX_CAMPAIGN_UPLOAD_BYTES = 2 * 2**30
LEASE_SECONDS = environment.number("ARQAM_LEASE_SECONDS", 30)
RETRAIN_MINUTES = environment.number("ARQAM_RETRAIN_MINUTES", 360)
TRAINING_STEPS = environment.number("ARQAM_TRAINING_STEPS", 0)
STALL_SECONDS = environment.number("ARQAM_STALL_SECONDS", 60)
PEOPLE_PER_ADDRESS = environment.number("ARQAM_PEOPLE_PER_ADDRESS", 200)
KEEP_DAYS = environment.number("ARQAM_KEEP_DAYS", 90)
HEARTBEAT_FILE = os.environ.get("ARQAM_HEARTBEAT_FILE", "")
WITHDRAWALS_FILE = Path(os.environ.get("ARQAM_WITHDRAWALS_FILE") or DATA_DIR / "withdrawals.jsonl").resolve()
WITHDRAWALS_COPIES = [] if os.environ.get("ARQAM_WITHDRAWALS_FILE") else environment.ledger_copies(DATA_DIR)

DEBUG = False
SECRET_KEY = environment.secret_key(DATA_DIR)
PUBLIC_URL = os.environ.get("ARQAM_PUBLIC_URL", "").rstrip("/")
PUBLISHER = os.environ.get("ARQAM_PUBLISHER", "").strip()
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *environment.words("ARQAM_ALLOWED_HOSTS"),
]
if PUBLIC_URL:
    if not PUBLIC_URL.startswith(("http://", "https://")) or urlsplit(PUBLIC_URL).path:
        raise ImproperlyConfigured("ARQAM_PUBLIC_URL must look like https://voices.example.org, with no path.")
    ALLOWED_HOSTS.append(str(urlsplit(PUBLIC_URL).hostname))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
HTTPS = PUBLIC_URL.startswith("https://")
PROXIES = environment.number("ARQAM_PROXIES", 1 if HTTPS else 0)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
LANGUAGE_COOKIE_SAMESITE = "Lax"
if HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
# These ask for HTTPS on every subdomain, for good. That is for the domain's owner to promise, and not for one program.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: [NONE] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: [SELF] for name in ("script-src", "font-src", "connect-src", "form-action")},
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "media-src": [SELF, "blob:"],
    }
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "corsheaders",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "arqam.accounts",
    "arqam.jobs",
    "arqam.columns",
    "arqam.corpus",
    "arqam.languages",
    "arqam.releases",
    "arqam.training",
    "arqam.privacy",
    "arqam.notifications",
    "arqam.prediction",
    "arqam.administration",
    "arqam.operations",
]
MIDDLEWARE = [
    "arqam.server.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "arqam.web.language.choose_language",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "arqam.server.middleware.refuse_oversized",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "arqam.server.middleware.ExplainRefusals",
    "arqam.server.limits.EnforceLimits",
    "arqam.server.auditing.RecordActions",
]
ROOT_URLCONF = "arqam.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "arqam.web.template_tags"],
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if database_url := os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dict(dj_database_url.parse(database_url, conn_max_age=60, conn_health_checks=True))}
else:
    sqlite_file = environment.private_file(DATA_DIR / "arqam.sqlite3")
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sqlite_file, "CONN_MAX_AGE": 60}}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that starts by reading cannot wait for the write lock, and fails with "database is locked".
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # Without secure_delete, a withdrawn speaker's features would linger in the file's free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "arqam.storage.local.LocalStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_BUCKET := os.environ.get("ARQAM_S3_BUCKET", ""):
    STORAGES["default"] = {"BACKEND": "arqam.storage.bucket.BucketStorage", "OPTIONS": {"bucket_name": S3_BUCKET}}
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "arqam.storage.uploads.UnnamedFileHandler",
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIR / "static"]
WHITENOISE_USE_FINDERS = True

BROKER_FILE = DATA_DIR / "broker.sqlite3"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "arqam.accounts.credentials.password_rules.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "start"
LOGOUT_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 24 * 3600

_mail_server = environment.mail_server()
MAIL_IS_ON = _mail_server is not None
if _mail_server:
    DEFAULT_FROM_EMAIL = os.environ.get("ARQAM_MAIL_FROM", "").strip()
    # A mail's links must not depend on the host that a stranger's request named.
    if "@" not in DEFAULT_FROM_EMAIL or not PUBLIC_URL:
        raise ImproperlyConfigured("ARQAM_SMTP_URL needs an address in ARQAM_MAIL_FROM, and ARQAM_PUBLIC_URL.")
    EMAIL_HOST = _mail_server.host
    EMAIL_PORT = _mail_server.port
    EMAIL_HOST_USER = _mail_server.user
    EMAIL_HOST_PASSWORD = _mail_server.password
    EMAIL_USE_TLS = _mail_server.scheme == "smtp"
    EMAIL_USE_SSL = _mail_server.scheme == "smtps"
EMAIL_TIMEOUT = 15

LANGUAGE_CODE = "ar"
# Those of every page. The speakers' pages have more: see `arqam.languages`.
LANGUAGES = [("ar", "العربية"), ("en", "English")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
FORMAT_MODULE_PATH = "arqam.formats"
TIME_ZONE = os.environ.get("ARQAM_TIME_ZONE", "UTC")

CORS_URLS_REGEX = r"^/api/"
CORS_ALLOWED_ORIGINS = [origin.rstrip("/") for origin in environment.words("ARQAM_CORS_ORIGINS") if origin != "*"]
CORS_ALLOW_ALL_ORIGINS = "*" in environment.words("ARQAM_CORS_ORIGINS")
CORS_ALLOW_HEADERS = ["authorization", "content-type", "idempotency-key"]
CORS_EXPOSE_HEADERS = ["retry-after", "content-disposition", "arqam-remaining-takes", "arqam-files-deleted"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["arqam.api.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["arqam.api.authentication.HasKey"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "arqam.api.errors.describe_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Arqam",
    "DESCRIPTION": "Predict, collect, review, train and export. Each group of endpoints needs a scope on the key.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {
        "JobStatus": "arqam.jobs.models.JobStatus.values",
        "ClipStatus": "arqam.corpus.models.ClipStatus.values",
    },
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enums", "arqam.api.schema.leave_options_blank"],
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    # The page sends a field that was left blank, and an empty `allowed` is an error.
    "SWAGGER_UI_SETTINGS": """{
        deepLinking: true,
        requestInterceptor(request) {
            if (request.body instanceof FormData && !request.body.get("allowed")) request.body.delete("allowed");
            return request;
        },
    }""",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "arqam.server.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "arqam.requests": {"level": "INFO" if environment.number("ARQAM_LOG_REQUESTS", 0) else "WARNING"},
    },
}
