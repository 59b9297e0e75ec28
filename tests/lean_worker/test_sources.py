from lean_worker.sources import Draft, Frozen, Imports


def test_thousands_of_modules_can_be_added_and_fetched():
    frozen = [Frozen(Draft(f"Definitions.Def_{number}", ""), b"", has_metaprograms=False) for number in range(2000)]
    imports = Imports((), (), {"stored": frozen[0]}.__getitem__)
    for number in range(1, len(frozen)):
        imports = imports.adding(str(number), frozen[number], ())
    assert [imports.fetch(key) for key in ("stored", "1", "1999")] == [frozen[0], frozen[1], frozen[-1]]
