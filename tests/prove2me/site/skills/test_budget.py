import json
import subprocess
import sys

from prove2me.site.skills import serving

SCRIPT = serving.files()["solve-maths/scripts/budget.py"]


def call(name, **usage):
    return json.dumps({"message": {"id": name, "role": "assistant", "usage": usage}})


def count(folder, transcripts, *options):
    for name, lines in transcripts.items():
        (folder / f"{name}.jsonl").write_text("\n".join(lines))
    command = [sys.executable, SCRIPT, "--run", folder, *map(str, options), folder]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=30).stdout)


def test_a_repeated_call_counts_once_at_its_largest(tmp_path):
    start = call("a", input_tokens=10, cache_creation_input_tokens=20, cache_read_input_tokens=30, output_tokens=1)
    nameless = json.dumps(
        {"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens": 5}}
    )
    figures = count(tmp_path, {"one": [start, call("a", output_tokens=40), start, nameless], "copy": [start, nameless]})
    assert [figures[kind] for kind in ("input", "cache_write", "cache_read", "output")] == [50, 20, 90, 45]
    assert (figures["total"], figures["calls"], figures["another_round_fits"]) == (205, 2, True)


def test_partial_and_missing_records_are_counted_as_far_as_they_go_and_named(tmp_path):
    lines = [
        call("partial", input_tokens=None, output_tokens=7),
        json.dumps({"message": {"id": "late", "role": "assistant"}}),
        call("late", input_tokens=3),
        json.dumps({"message": {"id": "missing", "role": "assistant", "usage": None}}),
        json.dumps({"message": {"role": "user", "content": "usage"}}),
        "",
        "[]",
        call("cut", input_tokens=1000)[:-10],
    ]
    figures = count(tmp_path, {"one": lines})
    assert [figures[key] for key in ("total", "calls", "calls_without_usage", "unreadable_lines")] == [10, 3, 1, 1]


def test_the_last_fifth_is_kept_for_the_verdict(tmp_path):
    def state(tokens, *options):
        figures = count(tmp_path, {"one": [call("a", output_tokens=tokens)]}, "--budget", 1000, *options)
        return figures["another_round_fits"], (tmp_path / "STOP").exists()

    assert state(400, "--rounds-done", 1) == (True, False)
    assert state(401, "--rounds-done", 1) == (False, False)
    assert state(500, "--rounds-done", 2) == (True, False)
    assert state(799) == (True, False)
    assert state(800, "--watch") == (False, True)
