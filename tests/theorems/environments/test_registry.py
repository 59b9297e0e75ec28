import pytest

from lean_worker.errors import SetupError
from lean_worker.toolchain import kernel_flaw
from tests.theorems.factories import make_environment, make_theorem
from theorems.environments import registry


@pytest.mark.parametrize(
    ("version", "flawed"),
    [("4.32.2", True), ("4.33.0-rc1", True), ("4.33.0", True), ("4.33.1", False), ("4.100.0", False)],
)
def test_flawed_kernels_are_known(version, flawed):
    assert bool(kernel_flaw(version)) == flawed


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
