"""The check for user namespaces, which the sandbox needs, and so does PostgreSQL under root."""

import shlex
import subprocess
from pathlib import Path

from prove2me.runtime import programs
from prove2me.runtime.findings import Finding, State

SYSCTL = Path("/proc/sys")


def check() -> Finding:
    bwrap = programs.bubblewrap()
    command = [str(bwrap), "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"]
    probe = subprocess.run(command, capture_output=True, text=True, check=False)
    if probe.returncode == 0:
        return Finding("namespaces", State.OK, "bubblewrap can make a sandbox")
    text = f"This host does not allow user namespaces, which the sandbox needs ({' '.join(probe.stderr.split())})"
    return Finding("namespaces", State.FAILED, text, _fix(bwrap))


def _fix(bwrap: Path) -> str:
    """Each lasts beyond a reboot. On Ubuntu it allows this one program, and leaves the rest of the host as it is."""
    if _setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        profile = f'abi <abi/4.0>, profile prove2me "{bwrap.resolve()}" flags=(unconfined) {{ userns, }}'
        file = "/etc/apparmor.d/prove2me"
        return f"run `echo {shlex.quote(profile)} | sudo tee {file} && sudo apparmor_parser --replace {file}`"
    for name, value in (("kernel.unprivileged_userns_clone", 1), ("user.max_user_namespaces", 15000)):
        if _setting(name.replace(".", "/")) == "0":
            return f"run `echo {name}={value} | sudo tee /etc/sysctl.d/90-namespaces.conf && sudo sysctl --system`"
    return "if this is a container or a restricted service, allow them in its profile"


def _setting(name: str) -> str | None:
    return (SYSCTL / name).read_text().strip() if (SYSCTL / name).exists() else None
