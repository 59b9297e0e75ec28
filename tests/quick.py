"""`--quick` leaves out every test that needs Lean, a browser or a container engine. No test needs a mark for this."""

import pytest

from tests import live

# A test counts as using a fixture also when one of its other fixtures does.
SLOW_FIXTURES = {"installation", "judge", "starter", "live", "live_server", "browser", "engine"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that need Lean, a browser or containers")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if SLOW_FIXTURES & set(item.fixturenames)])
        items[:] = [item for item in items if not SLOW_FIXTURES & set(item.fixturenames)]


@pytest.fixture(scope="session", autouse=True)
def quick_runs_start_no_server(pytestconfig):
    """A test that starts a server of its own needs Lean too, though it names no fixture."""
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("quick"):
            for owner, name in ((live, "_migrated_cluster"), (live.Live, "start")):
                patch.setattr(owner, name, lambda *_: pytest.skip("it starts a server, which needs Lean"))
        yield
