from theorems.downloads.copies import with_portable_imports


def test_only_the_header_gets_portable_names():
    header = "import /- a -/ Theorems.{}-- b\nimport Theorems.«Thm_c» import Theorems.{}\n"
    body = 'theorem a : "import Theorems.Thm_a?".length = 22 := rfl'
    copy = with_portable_imports(header.format("Thm_a?", "«Thm_b!»") + body)
    assert copy == header.format("«Thm_a%3F»", "«Thm_b%21»") + body
