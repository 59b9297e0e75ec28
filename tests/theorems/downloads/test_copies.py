import pytest

from theorems.downloads.copies import with_portable_imports


def test_only_the_header_gets_portable_names():
    header = "import /- a -/ Theorems.{}-- b\nimport Theorems.«Thm_c» import Theorems.{}\n"
    body = 'theorem a : "import Theorems.Thm_a?".length = 22 := rfl'
    copy = with_portable_imports(header.format("Thm_a?", "«Thm_b!»") + body)
    assert copy == header.format("«Thm_a%3F»", "«Thm_b%21»") + body


@pytest.mark.parametrize(
    "header",
    [
        "-- Uses Theorems.Thm_a?\r\nimport {}\r\n",
        "/- import Theorems.Thm_a? /- -/ -/import Lib.«Part 1»\nimport\n  {}",
        "module\npublic meta import Std\nimport all {}\n",
    ],
)
def test_a_header_changes_in_the_import_alone(header):
    body = "\n/-! import Theorems.Thm_a? -/\npublic def Theorems.Thm_a? := 1"
    copy = with_portable_imports(header.format("Theorems.Thm_a?") + body)
    assert copy == header.format("Theorems.«Thm_a%3F»") + body
