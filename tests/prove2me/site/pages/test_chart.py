from campaigns import entries
from prove2me.site.pages import chart
from tests.campaigns.factories import make_campaign, make_entry
from tests.theorems.factories import make_proof


def chart_of(*values, unproved=()):
    campaign = make_campaign()
    for value in values:
        entry = make_entry(campaign, value)
        if value not in unproved:
            make_proof(entry.mission.goal)
    return chart.draw_chart(entries.timelines([campaign])[campaign.pk])


def test_the_line_steps_through_proved_records_only(db):
    drawn = chart_of("1" + "0" * 400, "600", "4680", "12", "246", unproved=["12"])
    first, second, _, lowest, last = drawn.points
    assert drawn.is_logarithmic
    assert first.y < second.y < last.y < lowest.y
    assert drawn.records == f"M{first.x} {first.y} H{second.x} V{second.y} H{last.x} V{last.y} H{drawn.right}"
    assert [label for _, label in drawn.levels] == ["12", "≈1.000e+400"]


def test_one_entry_or_none(db):
    assert chart_of() is None
    assert [label for _, label in chart_of("-3", unproved=["-3"]).levels] == ["-3"]
