"""The check for user namespaces, which the sandbox needs, and so does PostgreSQL under root."""

import subprocess

from prove2me.errors import StartupError
from prove2me.runtime import programs


def require_user_namespaces() -> None:
    bwrap = programs.bubblewrap()
    command = [str(bwrap), "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"]
    probe = subprocess.run(command, capture_output=True, text=True, check=False)
    if probe.returncode != 0:
        raise StartupError(
            f"This host does not allow user namespaces, which the sandbox needs ({' '.join(probe.stderr.split())}): "
            "run `sudo sysctl user.max_user_namespaces=15000`, on Ubuntu also "
            "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, or allow them in the container's profile."
        )
