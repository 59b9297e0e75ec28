import random
import stat
import tracemalloc
import unicodedata
import zipfile

import pytest

from projects import archives
from prove2me.errors import ApiError
from tests.projects.factories import DEMO, zipped

SOURCES = {
    "lakefile.toml": b'name = "demo"\r\n',
    "lean-toolchain": b"leanprover/lean4:v4.33.0",
    "lake-manifest.json": b"{}",
    "Demo.lean": "\ufeffimport Demo.Élan\r\n".encode(),
    "Demo/Élan.lean": b"",
}
CLUTTER = [
    "Demo/",
    "README.md",
    ".git/config",
    ".lake/packages/mathlib/lakefile.lean",
    "lake-packages/std/Std.lean",
    "Demo/._Élan.lean",
    "docs/lakefile.toml",
    "docs/lean-toolchain",
]


def link(path):
    entry = zipfile.ZipInfo(path)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def refusal(content):
    with pytest.raises(ApiError) as raised:
        archives.unpack(content)
    return f"{raised.value.status} {raised.value.message}"


@pytest.mark.parametrize(
    "spelled",
    [
        lambda path: path,
        lambda path: f"./{path}",
        lambda path: f"demo-main/{path}",
        lambda path: f"home/me/demo/{path}",
        lambda path: f"demo/{path}".replace("/", "\\"),
        lambda path: unicodedata.normalize("NFD", f"é/{path}"),
    ],
)
def test_a_zip_as_people_make_it_gives_the_same_bytes(spelled):
    files = {spelled(path): content for path, content in (SOURCES | dict.fromkeys(CLUTTER, b"\xff")).items()}
    links = {link(spelled(path)): "x" for path in ("AGENTS.md", ".lake/build/x")}
    assert archives.unpack(zipped(files | links | {"__MACOSX/demo/lakefile.toml": b"\0"})) == SOURCES


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_name_may_lack_the_flag_for_utf_8(encoding):
    name = "Élan".encode(encoding)
    content = zipped(DEMO | {f"{'x' * len(name)}.lean": ""}).replace(b"x" * len(name) + b".lean", name + b".lean")
    assert "Élan.lean" in archives.unpack(content)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        *(
            (path, "", "leaves the project's folder")
            for path in ("../A.lean", "a/../../b", "/etc/A.lean", "C:\\A.lean")
        ),
        (link("A.lean"), "/etc/passwd", "'A.lean' is a link"),
        (link("Shared"), "../shared", "'Shared' is a link"),
        ("Demo.lean", "", "'Demo.lean' twice"),
        (".\\Demo.lean", "", "'Demo.lean' twice"),
        ("Demo.lean/A.lean", "", "both as a file and as a folder"),
        ("A\n.lean", "", "has a character"),
        ("A" * 300 + ".lean", "", "shorten it"),
        ("A.lean", "é".encode("cp1252"), "'A.lean' is not UTF-8 at byte 0"),
        ("A.lean", "a".encode("utf-16-le"), "has a NUL"),
    ],
)
def test_a_bad_entry_is_named(path, content, said):
    assert said in refusal(zipped([*DEMO.items(), (path, content)]))


def test_it_must_be_a_plain_zip_of_one_project():
    assert "no lakefile" in refusal(zipped({"A.lean": "", ".lake/packages/a/lakefile.toml": ""}))
    assert "in 'a/' and one in 'b/'" in refusal(zipped({"a/lakefile.toml": "", "b/lakefile.lean": ""}))
    assert "not a zip" in refusal(b"theorem one")
    assert "make a plain zip" in refusal(zipped(DEMO, zipfile.ZIP_BZIP2))


def test_limits_count_only_the_sources():
    many = [f"A{number}.lean" for number in range(archives.MAX_FILES)]
    assert refusal(zipped(DEMO | dict.fromkeys(many, ""))).startswith("413 The project has 5002 source files")
    assert len(archives.unpack(zipped(DEMO | {f".lake/{path}": "" for path in many}))) == 2


def test_a_bomb_is_refused_without_being_unpacked():
    size = archives.MAX_UNPACKED_BYTES + 1
    honest = zipped(DEMO | {"A.lean": b" " * size})
    lying = honest.replace(size.to_bytes(4, "little"), (9).to_bytes(4, "little"))
    tracemalloc.start()
    said = refusal(honest), refusal(lying)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert said[0].startswith("413 The project's sources are over 64 MiB")
    assert "damaged" in said[1]
    assert peak < 2**21


def test_damage_anywhere_is_refused_and_never_changes_a_file():
    whole, chance = zipped(SOURCES), random.Random(1)
    for _ in range(3000):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        try:
            files = archives.unpack(bytes(damaged))
        except ApiError:
            continue
        assert files.items() <= SOURCES.items()
