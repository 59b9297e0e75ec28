"""The real settings on a data folder of this run's own, so that runs touch neither real data nor each other."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith("PROVE2ME_") or name in {"DATABASE_URL", "REDIS_URL", "EMAIL_URL"}:
        del os.environ[name]
os.environ["PROVE2ME_HOME"] = tempfile.mkdtemp(prefix="prove2me-test-")
# The Lean that the tests' expected output is from. It also keeps every server from looking for a later one.
os.environ["PROVE2ME_STARTER_LEAN"] = "4.33.0"
# Whatever this machine's cores, so that a test can find the web process.
os.environ["PROVE2ME_WEB_PROCESSES"] = "1"
atexit.register(shutil.rmtree, os.environ["PROVE2ME_HOME"], ignore_errors=True)

from prove2me.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client starts by scanning all static files. The live tests serve them as a real server does.
WHITENOISE_AUTOREFRESH = True
