import pytest

from lean_worker.errors import SetupError
from tests.theorems.factories import make_environment, make_theorem
from theorems.environments import registry


@pytest.mark.parametrize(
    "exposure",
    [{"BIND_HOST": "192.0.2.1"}, {"PUBLIC_URL": "https://proofs.example.org"}, {"ALLOWED_HOSTS": ["*"]}],
)
def test_a_flawed_kernel_judges_on_loopback_only(api, user, settings, exposure):
    flawed = make_environment(lean_version="4.33.0")
    theorem = make_theorem(environment=flawed)
    assert registry.revisions() == [flawed.revision]
    for name, value in exposure.items():
        setattr(settings, name, value)
    with pytest.raises(SetupError, match=r"fixed in Lean 4\.33\.1"):
        registry.prepare(settings.BIND_HOST)
    sound = make_environment(lean_version="4.33.1")
    assert registry.revisions() == [sound.revision]
    assert api(user).post("/verify", {"theorem_id": theorem.pk, "code": "x"}).status_code == 409


def test_too_much_memory_is_refused_with_a_lean_that_it_would_make_unsound(db, settings):
    make_environment(lean_version="4.33.1")
    settings.JUDGE_LIMITS = {"memory_bytes": 17 << 30}
    with pytest.raises(SetupError, match=r"PROVE2ME_JUDGE_MEMORY_BYTES.*#15241"):
        registry.prepare("127.0.0.1")
    fixed = make_environment(lean_version="4.34.1")
    assert registry.revisions() == [fixed.revision]
