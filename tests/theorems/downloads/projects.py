"""Downloads, unpacked and built as a reader would."""

import io
import os
import re
import subprocess
import zipfile

STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


def download(client, theorem_id, kind):
    """The project's text by path."""
    reply = client.get(f"/theorems/{theorem_id}/{kind}")
    assert reply.status_code == 200, reply.content
    archive = zipfile.ZipFile(io.BytesIO(reply.content))
    return {name.partition("/")[2]: archive.read(name).decode() for name in archive.namelist()}


class Project:
    """One folder for one download after another, so that Lake compiles the linker once."""

    def __init__(self, folder, toolchain):
        self.folder, self.bin = folder, toolchain.root / "bin"

    def build(self, files):
        for stale in [path for path in self.folder.rglob("*.lean") if ".lake" not in path.parts]:
            stale.unlink()
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(text.encode())
        return self.lake("build")

    def lake(self, *arguments):
        env = {"PATH": f"{self.bin}:{os.defpath}", "HOME": str(self.folder)}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.run([self.bin / "lake", *arguments], cwd=self.folder, env=env, timeout=900, **output)


def certified(built):
    """The statement and the axioms that a successful build printed."""
    assert built.returncode == 0, built.stdout
    found = re.search(
        r": (certified.*?)\ninfo: \S+ 'certified' (?:does not depend on any axioms|depends on axioms: \[(.*?)\])",
        built.stdout,
        re.DOTALL,
    )
    assert found, built.stdout
    return " ".join(found[1].split()), set(re.findall(r"[\w.]+", found[2] or ""))
