import json
import re
import runpy
import subprocess
import sys

import pytest

from prove2me.site.skills import serving

SCRIPT = serving.files()["solve-maths/scripts/check_invariants.py"]
CHECKER = runpy.run_path(str(SCRIPT))
FORMAT = serving.files()["solve-maths/references/record.md"].read_text()


class Run:
    """The run that the format's own example describes."""

    def __init__(self):
        self.tree = json.loads(re.search(r"```json(.*?)```", FORMAT, re.DOTALL)[1])
        self.first, self.second, self.last = self.tree["attempts"]
        self.submission = self.tree["proofs"]["the_theorem_name"][0]["submission"]
        self.submission |= {"id": "id1", "theorem_id": self.tree["theorem_id"]}
        self.files = {
            "README.md": "A run.",
            "tree.md": "A tree.",
            "verdict.md": "**RESULT: proved**\nthe_theorem_name: r2-s1",
        }
        self.record(self.first, "Induction fails.\nCANDIDATE: no", "Use induction.")
        self.record(self.second, "A lemma.\nCANDIDATE: yes", "Construct it.")
        brief = f"{self.files['reports/r1-s1.c1.md']}\nSee returns/r1-s2.md."
        self.record(self.last, "Done.\nCANDIDATE: yes\nPROOF: `the_theorem_name` id1", brief)

    def record(self, attempt, text, brief):
        name, (checker,) = attempt["id"], attempt["checkers"]
        self.files |= {
            f"briefs/{name}.md": brief,
            f"returns/{name}.md": text,
            f"briefs/{name}.{checker}.md": f"Check:\n{text}",
        }
        self.files[f"reports/{name}.{checker}.md"] = f"On {name}:\nall is well.\nPASSED: 1"

    def set(self, **values):
        for name, value in values.items():
            self.tree["config"][name]["value"] = value

    def pair(self):
        self.set(verifier="paired")
        for attempt in self.tree["attempts"]:
            attempt["steps"] = [1]

    def hand(self, attempt, *checkers):
        old, attempt["checkers"] = f"{attempt['id']}.{attempt['checkers'][0]}.md", list(checkers)
        for part in ("briefs", "reports"):
            text = self.files.pop(f"{part}/{old}")
            self.files |= {f"{part}/{attempt['id']}.{checker}.md": text for checker in checkers}

    def save(self, folder, newline="\n"):
        for name, text in (self.files | {"tree.json": json.dumps(self.tree)}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, newline=newline if name.startswith("re") else "\n")
        return folder


BREAKS = [
    ("parameters", lambda run: run.set(rounds=1)),
    ("parameters", lambda run: run.tree["config"]["team"].update(source="guessed")),
    ("incomplete_record", lambda run: run.files.update({"returns/r2-s2.md": "Forgotten."})),
    ("incomplete_record", lambda run: run.files.pop("briefs/r1-s2.md")),
    ("incomplete_record", lambda run: run.first.update(parents=["r2-s1"])),
    ("incomplete_record", lambda run: run.record(run.last, "CANDIDATE: no", run.files["briefs/r2-s1.md"])),
    ("agent_cap", lambda run: run.set(agents=5)),
    ("agent_cap", lambda run: run.hand(run.last, "c3")),
    ("agent_cap", lambda run: run.hand(run.second, "c1", "c2")),
    ("reused_agent", lambda run: run.set(team="new")),
    ("self_checking", lambda run: run.hand(run.last, "s1")),
    ("unchecked_candidate", lambda run: run.hand(run.last)),
    ("changed_pairing", lambda run: (run.pair(), run.hand(run.last, "c2"))),
    ("unpassed_step", lambda run: (run.pair(), run.last["steps"].append(2))),
    ("altered_return", lambda run: run.files.update({"briefs/r1-s2.c2.md": "Check that lemma.\nCANDIDATE: yes"})),
    ("altered_report", lambda run: run.files.update({"briefs/r2-s1.md": "On r1-s1: all is well."})),
    ("pointer_not_parent", lambda run: run.last["parents"].remove("r1-s2")),
    ("dropped_proof", lambda run: run.record(run.second, "CANDIDATE: yes\nPROOF: a_lemma none", "Construct it.")),
    ("unrecorded_stop", lambda run: run.files.update(STOP="")),
    ("incomplete_verdict", lambda run: run.files.update({"verdict.md": "RESULT: proved"})),
    ("unsupported_claim", lambda run: run.submission.update(status="SKETCH_ACCEPTED")),
    ("unsupported_claim", lambda run: run.submission.update(theorem_id="a lemma's")),
    ("unsupported_claim", lambda run: run.submission.update(proof_type="disprove")),
    ("unreadable", lambda run: run.tree.pop("proofs")),
]


@pytest.mark.parametrize(("rule", "change"), BREAKS, ids=[rule for rule, _ in BREAKS])
def test_a_breach_is_named_and_nothing_else_is(tmp_path, rule, change):
    run = Run()
    change(run)
    assert {each.partition(":")[0] for each in CHECKER["breaches"](run.save(tmp_path), is_finished=True)} == {rule}


def test_every_rule_is_broken_above():
    assert {rule.__name__ for rule in CHECKER["RULES"] + CHECKER["FINAL_RULES"]} < {rule for rule, _ in BREAKS}


@pytest.mark.parametrize("change", [lambda run: None, Run.pair, lambda run: run.hand(run.second, "s1")])
def test_a_sound_run_passes_whatever_ends_its_lines(tmp_path, change):
    run = Run()
    change(run)
    assert CHECKER["breaches"](run.save(tmp_path, "\r\n"), is_finished=True) == []


def test_the_command_needs_a_verdict_only_at_the_end(tmp_path):
    run = Run()
    del run.files["verdict.md"]
    command = [sys.executable, SCRIPT, run.save(tmp_path)]
    assert [subprocess.run([*command, *flag], capture_output=True).returncode for flag in ([], ["--unfinished"])] == [
        1,
        0,
    ]
