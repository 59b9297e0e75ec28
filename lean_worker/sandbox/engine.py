"""A container engine's command line, and what differs between Docker's and Podman's."""

import contextlib
import hashlib
import io
import json
import os
import resource
import shlex
import subprocess
import tarfile
import tempfile
from pathlib import Path

from lean_worker.errors import ServiceFault, SetupError
from lean_worker.sandbox import system_calls

ENGINES = ("docker", "podman")
COMMAND_SECONDS = 120


class Engine:
    def __init__(self, command: str, cache_dir: Path) -> None:
        """`command` is the client with any global options, such as `podman --runtime runc`."""
        self.command = shlex.split(command)
        self.folder = cache_dir
        self._images: dict[frozenset[Path], str] = {}
        try:
            info = json.loads(self.call("info", "--format={{json .}}"))
        except ServiceFault as fault:
            raise SetupError(f"The container engine does not work, so nothing can be judged: {fault}") from fault
        self.run_options = [*_ulimits(), f"--security-opt=seccomp={_seccomp(cache_dir)}"]
        if podman := info.get("host", {}).get("security"):
            is_rootless = podman["rootless"]
            self.run_options += ["--read-only-tmpfs=false", "--no-hosts", "--tmpfs=/run/secrets:ro"]
        else:
            is_rootless = "name=rootless" in (info.get("SecurityOptions") or [])
        # A job's files are private to us, and a rootless engine calls us root.
        self.run_options += ["--user=0:0" if is_rootless else f"--user={os.geteuid()}:{os.getegid()}"]

    def call(self, *arguments: str, send: bytes = b"") -> bytes:
        command = [*self.command, *arguments]
        try:
            done = subprocess.run(command, input=send, capture_output=True, timeout=COMMAND_SECONDS, check=False)
        except (OSError, subprocess.TimeoutExpired) as fault:
            raise ServiceFault(f"`{shlex.join(command)}` failed: {fault}") from fault
        if done.returncode:
            raise ServiceFault(f"`{shlex.join(command)}` failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def attempt(self, *arguments: str) -> None:
        """For removing what may be gone already."""
        with contextlib.suppress(ServiceFault):
            self.call(*arguments)

    def image_of(self, files: frozenset[Path]) -> str:
        """An image that holds these files and nothing else. Nothing is ever pulled."""
        if files not in self._images:
            archive = _archive(files)
            image = f"localhost/prove2me-sandbox:{hashlib.sha256(archive).hexdigest()[:16]}"
            try:
                self.call("image", "inspect", image)
            except ServiceFault:
                self.call("import", "-", image, send=archive)
            self._images[files] = image
        return self._images[files]

    def forget_images(self) -> None:
        """Look for them again: `system prune` removes an image while no container uses it."""
        self._images.clear()


def _archive(files: frozenset[Path]) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for file in sorted(files):
            entry = tarfile.TarInfo(str(file.relative_to("/")))
            entry.size, entry.mode = file.stat().st_size, 0o555
            tar.addfile(entry, io.BytesIO(file.read_bytes()))
    return archive.getvalue()


def _ulimits() -> list[str]:
    """Podman's defaults are higher than some hosts let it set. It is the cgroup that limits processes."""
    limits = {"core": 0, "nofile": resource.getrlimit(resource.RLIMIT_NOFILE)[1]}
    pid_max, nproc = int(Path("/proc/sys/kernel/pid_max").read_text()), resource.getrlimit(resource.RLIMIT_NPROC)[1]
    limits["nproc"] = pid_max if nproc == resource.RLIM_INFINITY else min(nproc, pid_max)
    return [f"--ulimit={name}={limit}:{limit}" for name, limit in limits.items()]


def _seccomp(cache_dir: Path) -> Path:
    cache_dir.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=cache_dir, delete=False) as file:
        file.write(system_calls.profile())
    return Path(file.name).replace(cache_dir / "seccomp.json")
