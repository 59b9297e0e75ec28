import re
from pathlib import Path

from lean_worker.toolchain import paths_in

LDD = """/opt/my lean/bin/lean:
\tlinux-vdso.so.1 (0x00007ffd4a1f2000)
\tlibleanshared.so => /opt/my lean/lib/libleanshared.so (0x00007f1c2a000000)
\tlibc.so.6 => /usr/lib/libc.so.6 (0x00007f1c29e10000)
\t/lib64/ld-linux-x86-64.so.2 => /usr/lib64/ld-linux-x86-64.so.2 (0x00007f1c34a5e000)
\t/lib/ld-linux-aarch64.so.1 (0x0000ffff9f3c1000)
"""


def test_both_names_of_arch_s_loader_are_found():
    assert paths_in(LDD) == {
        Path("/opt/my lean/lib/libleanshared.so"),
        Path("/usr/lib/libc.so.6"),
        Path("/lib64/ld-linux-x86-64.so.2"),
        Path("/usr/lib64/ld-linux-x86-64.so.2"),
        Path("/lib/ld-linux-aarch64.so.1"),
    }


def test_no_line_of_our_lean_ends_in_a_bare_return():
    """From Lean 4.37 on, the next line would be its value."""
    root = Path(__file__).parents[2]
    sources = [file for package in ("lean_worker", "prove2me", "theorems") for file in (root / package).rglob("*.lean")]
    assert sources
    assert [file for file in sources if re.search(r"\breturn$", file.read_text(), re.MULTILINE)] == []
