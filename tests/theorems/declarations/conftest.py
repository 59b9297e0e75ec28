import pytest

from lean_worker.declarations import Declared
from tests.theorems.factories import default_environment
from theorems.declarations import index_file, libraries

GCD = ["Nat", "Nat.gcd"]
LIBRARY = [
    Declared("Nat.gcd_comm", [*GCD, "Eq"], "Eq", "(m n : Nat) : m.gcd n = n.gcd m", "", "Gcd"),
    Declared("Nat.gcd_dvd_left", [*GCD, "Dvd.dvd"], "Dvd.dvd", "(m n : Nat) : m.gcd n ∣ m", "", "Gcd"),
    Declared("Nat.gcd_eq_left", [*GCD, "Dvd.dvd", "Eq"], "Eq", "{m n : Nat} : m ∣ n → m.gcd n = m", "", "Gcd"),
    Declared("Nat.gcd", ["Nat"], "Nat", "(m n : Nat) " * 9 + ": Nat", "The greatest common divisor.", "Gcd"),
    Declared("lcm", ["nat"], "nat", "nat", "Dual to the gcd.", "Lcm"),
    Declared("isPowerOfTwo_α₁", ["α₁"], "", "Prop", "", "Powers"),
]


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """An empty folder in place of the user's."""
    monkeypatch.setattr(libraries, "folder", lambda: tmp_path)
    return tmp_path


@pytest.fixture
def small_library(db, cache):
    (part,) = libraries.parts(default_environment())
    index_file.write(part.path, LIBRARY)
