def test_the_demo_shows_each_kind_of_outcome(live):
    shown = live.run("demo").stdout
    statuses = [line.split()[0] for line in shown.splitlines() if line[:1].isupper()]
    assert {"PUBLISHED", "SKETCH_ACCEPTED", "CE", "ACCEPTED", "Disproved", "Open", "Proved"} <= set(statuses)
