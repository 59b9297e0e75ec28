import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from prove2me import home
from prove2me.errors import StartupError


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_or_empty_folder_is_closed_to_others(tmp_path):
    (tmp_path / "empty").mkdir(0o755)
    assert [mode(home.private_folder(tmp_path / name)) for name in ("new/deep", "empty")] == [0o700, 0o700]


def test_an_open_folder_with_contents_is_left_alone(tmp_path):
    (tmp_path / "file").touch()
    tmp_path.chmod(0o755)
    with pytest.raises(StartupError, match="chmod 700"):
        home.private_folder(tmp_path)
    assert mode(tmp_path) == 0o755


def test_a_link_is_not_a_private_folder(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(StartupError, match="not a folder of this user"):
        home.private_folder(tmp_path / "link")


def test_all_starters_get_one_secret_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [key] = set(pool.map(home.secret_key, [tmp_path] * 32))
    assert len(key) >= 50
    assert mode(tmp_path / "secret-key") == 0o600
