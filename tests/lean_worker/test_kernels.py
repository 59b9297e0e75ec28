import pytest

from lean_worker.kernels import kernel_flaw, memory_flaw

GIB = 1 << 30

# A version, the upgrade that it needs, and the one that it needs to judge with more than 16 GiB.
VERSIONS = [
    ("4.32.2", "4.33.1", "4.34.1"),
    ("4.33.0-rc1", "4.33.1", "4.34.1"),
    ("4.33.0", "4.33.1", "4.34.1"),
    ("4.33.1-rc1", "4.33.1", "4.34.1"),
    ("4.33.1", None, "4.34.1"),
    ("4.33.2", None, "4.34.1"),
    ("4.34.0-rc1", "4.34.0-rc2", "4.34.1"),
    ("4.34.0-rc2", None, "4.34.1"),
    ("4.34.0-rc10", None, "4.34.1"),
    ("4.34.0", None, "4.34.1"),
    ("4.34.1", None, None),
    ("4.35.0-rc1", None, "4.35.0-rc3"),
    ("4.35.0-rc2", None, "4.35.0-rc3"),
    ("4.35.0-rc3", None, None),
    ("4.35.0", None, None),
    ("4.36.0-rc1", None, None),
    ("4.100.0", None, None),
]


@pytest.mark.parametrize(("version", "fix", "fix_for_memory"), VERSIONS)
def test_each_release_line_has_its_first_sound_version(version, fix, fix_for_memory):
    for flaw, upgrade in [(kernel_flaw(version), fix), (memory_flaw(version, 16 * GIB + 1), fix_for_memory)]:
        assert flaw.endswith(f"fixed in Lean {upgrade})") if upgrade else flaw is None
    assert memory_flaw(version, 16 * GIB) is None


@pytest.mark.parametrize("version", ["4.34.0-nightly-2026-08-01", "4.40.0-nightly-2027-01-01", "4.36.0-pre"])
def test_what_is_not_a_release_counts_as_flawed(version):
    assert "not a release" in kernel_flaw(version)
    assert memory_flaw(version, 17 * GIB)
