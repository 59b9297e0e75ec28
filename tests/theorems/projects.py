"""Small Lake projects in git repositories."""

import subprocess


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def commit(folder, files=()):
    write(folder, {".gitignore": ".lake\n", **dict(files)})
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Change"]):
        git(folder, *arguments)
    return git(folder, "rev-parse", "HEAD")
