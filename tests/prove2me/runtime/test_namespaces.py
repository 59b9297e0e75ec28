import pytest

from prove2me.runtime import namespaces


@pytest.mark.parametrize(
    ("setting", "value", "fix"),
    [
        ("kernel/apparmor_restrict_unprivileged_userns", 1, '/false" flags=(unconfined) { userns, }'),
        ("kernel/unprivileged_userns_clone", 0, "userns_clone=1 | sudo tee /etc/sysctl.d/"),
        ("user/max_user_namespaces", 0, "namespaces=15000 | sudo tee /etc/sysctl.d/"),
        ("user/max_user_namespaces", 15000, "container"),
    ],
)
def test_the_fix_fits_the_host(tmp_path, monkeypatch, setting, value, fix):
    (tmp_path / setting).parent.mkdir()
    (tmp_path / setting).write_text(f"{value}\n")
    monkeypatch.setattr(namespaces, "SYSCTL", tmp_path)
    monkeypatch.setattr(namespaces.programs, "bubblewrap", lambda: namespaces.Path("/bin/false"))
    assert fix in namespaces.check().fix
