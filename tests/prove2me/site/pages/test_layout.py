from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from prove2me.site.pages.layout import COMFORTABLE_WIDTH, arrange

COUNT = 12
BOXES = st.tuples(*[st.sampled_from([(16, 16), (90, 32), (260, 32)])] * COUNT)
LINES = st.lists(st.tuples(*[st.integers(0, COUNT - 1)] * 2).filter(lambda line: line[0] != line[1]), max_size=25)


@settings(derandomize=True, deadline=None)
@given(BOXES, LINES)
def test_any_graph_is_drawn_inside_its_frame_with_no_box_on_another(boxes, lines):
    layout = arrange(boxes, tuple(lines))
    placed = list(zip(layout.centres, boxes, strict=True))
    for (x, y), (width, height) in placed:
        assert width / 2 - 0.1 <= x <= layout.width - width / 2 + 0.1
        assert height / 2 - 0.1 <= y <= layout.height - height / 2 + 0.1
    for (one, one_size), (other, other_size) in combinations(placed, 2):
        assert any(abs(one[axis] - other[axis]) >= (one_size[axis] + other_size[axis]) / 2 for axis in (0, 1))
    for path, line in zip(layout.paths, lines, strict=True):
        ends = {tuple(map(float, end[1:].split(","))) for end in (path.split()[0], path.split()[-1])}
        assert ends == {layout.centres[box] for box in line}


def test_a_tree_has_no_crossings_and_a_wide_one_lies_on_its_side():
    root, left, right, under_right, under_left = arrange(((90, 32),) * 5, ((0, 1), (0, 2), (2, 3), (1, 4))).centres
    assert root[1] < left[1] == right[1] < under_left[1] == under_right[1]
    assert left[0] == under_left[0] < root[0] < right[0] == under_right[0]
    assert arrange(((260, 32),) * 9, tuple((0, box) for box in range(1, 9))).width < COMFORTABLE_WIDTH
