import pytest

from lean_worker.spares.demand import BASES_PER_ACCOUNT, Demand


@pytest.fixture
def file(tmp_path):
    return tmp_path / "demand.sqlite"


def test_the_latest_base_comes_first_and_then_the_one_that_most_accounts_use(file):
    demand = Demand(file)
    for account, base in ["aX", "bX", "cY", "dZ"]:
        demand.note(account, (base,))
    assert demand.ranking() == Demand(file).ranking() == [("Z",), ("X",), ("Y",)]


def test_cycling_through_headers_takes_one_place_from_other_accounts(file):
    demand = Demand(file)
    demand.note("quiet", ("Mathlib",))
    demand.note("calm", ())
    for number in range(3 * BASES_PER_ACCOUNT):
        demand.note("restless", (f"Module{number}",))
    assert demand.ranking()[1:3] == [(), ("Mathlib",)]
    assert len(demand.ranking()) == 2 + BASES_PER_ACCOUNT


def test_a_damaged_record_starts_afresh(file):
    file.write_bytes(b"damaged" * 1000)
    demand = Demand(file)
    with pytest.raises(OSError, match="not a database"):
        demand.ranking()
    demand.note("someone", ())
    assert demand.ranking() == [()]
