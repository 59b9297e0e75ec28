"""Checks a run's folder against the rules of solve-maths, and names each breach."""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MAX_AGENTS = 9
CHOICES: dict[str, Any] = {
    "agents": range(1, MAX_AGENTS + 1),
    "rounds": range(1, 4),
    "verifier": ("off", "check", "paired"),
    "team": ("same", "new"),
}
SOURCES = ("given", "default", "proposed")
SETTLED_BY = {"proved": "prove", "disproved": "disprove"}

Attempt = dict[str, Any]
Breaches = Iterator[str]


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tree = json.loads(self.text("tree.json"))
        self.config = {name: entry["value"] for name, entry in self.tree["config"].items()}
        self.attempts: list[Attempt] = sorted(self.tree["attempts"], key=lambda attempt: attempt["round"])

    def text(self, name: str) -> str:
        path = self.folder / name
        return path.read_text("utf-8-sig") if path.is_file() else ""

    def lines(self, name: str, label: str) -> list[list[str]]:
        """The words after each `LABEL:` that starts a line, with or without Markdown's marks."""
        plain = re.sub(r"[*`]", "", self.text(name))
        return [found.split() for found in re.findall(rf"^[ -]*{label}:[ \t]*(\S.*)$", plain, re.MULTILINE)]

    def reports(self, attempt: Attempt) -> list[str]:
        return [f"reports/{attempt['id']}.{checker}.md" for checker in attempt["checkers"]]

    def carries(self, brief: str, name: str) -> bool:
        return self.text(name).strip() in self.text(brief)


def parameters(run: Run) -> Breaches:
    for name, choices in CHOICES.items():
        if run.config[name] not in choices:
            yield f"{name} cannot be {run.config[name]!r}"
    for name in (*CHOICES, "budget"):
        if run.tree["config"][name]["source"] not in SOURCES:
            yield f"the source of {name} must be one of {', '.join(SOURCES)}"
    yield from (f"{each['id']} is past the last round" for each in run.attempts if each["round"] > run.config["rounds"])


def incomplete_record(run: Run) -> Breaches:
    needed = ["README.md", *(f"{part}/{each['id']}.md" for each in run.attempts for part in ("briefs", "returns"))]
    needed += [report for each in run.attempts for report in run.reports(each)]
    yield from (f"{name} is missing or empty" for name in needed if not run.text(name).strip())
    for path in sorted([*run.folder.glob("returns/*.md"), *run.folder.glob("reports/*.md")]):
        if (name := f"{path.parent.name}/{path.name}") not in needed:
            yield f"{name} is not in tree.json"
    rounds = {each["id"]: each["round"] for each in run.attempts}
    for name, proofs in run.tree["proofs"].items():
        for attempt in (proof["attempt"] for proof in proofs):
            if attempt not in rounds or name not in [words[0] for words in run.lines(f"returns/{attempt}.md", "PROOF")]:
                yield f"tree.json has a proof of {name} that the return of {attempt} does not"
    for each in run.attempts:
        if not run.lines(f"returns/{each['id']}.md", "CANDIDATE"):
            yield f"returns/{each['id']}.md has no CANDIDATE line"
        if any(rounds.get(parent, each["round"]) >= each["round"] for parent in each["parents"]):
            yield f"a parent of {each['id']} is no attempt of an earlier round"


def agent_cap(run: Run) -> Breaches:
    solvers, has_verifier = run.config["agents"], run.config["verifier"] != "off"
    allowed = solvers * (1 + has_verifier) * (run.config["rounds"] if run.config["team"] == "new" else 1)
    if allowed > MAX_AGENTS:
        yield f"these parameters need {allowed} agents, and {MAX_AGENTS} is the most"
    if (used := len({agent for each in run.attempts for agent in (each["solver"], *each["checkers"])})) > allowed:
        yield f"{used} agents worked, and the parameters allow {allowed}"
    for number, count in Counter(each["round"] for each in run.attempts).items():
        checks = sum(len(each["checkers"]) for each in run.attempts if each["round"] == number)
        if count > solvers or checks > solvers * has_verifier:
            yield f"round {number} has {count} solvers and {checks} checks, with agents = {solvers}"


def reused_agent(run: Run) -> Breaches:
    shifts = {(agent, each["round"]) for each in run.attempts for agent in (each["solver"], *each["checkers"])}
    for agent, count in sorted(Counter(agent for agent, _ in shifts).items()):
        if count > 1 and run.config["team"] == "new":
            yield f"{agent} worked in {count} rounds of a run with new teams"


def self_checking(run: Run) -> Breaches:
    yield from (
        f"{each['solver']} checked its own {each['id']}" for each in run.attempts if each["solver"] in each["checkers"]
    )


def unchecked_candidate(run: Run) -> Breaches:
    for each in run.attempts if run.config["verifier"] != "off" else ():
        name = f"returns/{each['id']}.md"
        is_candidate = any(words[0].lower() != "no" for words in run.lines(name, "CANDIDATE")) or run.lines(
            name, "PROOF"
        )
        if is_candidate and not any(run.text(report).strip() for report in run.reports(each)):
            yield f"{each['id']} has no report"


def changed_pairing(run: Run) -> Breaches:
    pairs: set[tuple[str, str]] = set()
    for each in run.attempts if run.config["verifier"] == "paired" else ():
        pair = (each["solver"], ",".join(each["checkers"]))
        if len(each["checkers"]) != 1 or any((pair[0] == old[0]) != (pair[1] == old[1]) for old in pairs):
            yield f"{each['id']} does not have its solver's own verifier, and that one alone"
        pairs.add(pair)


def unpassed_step(run: Run) -> Breaches:
    for each in run.attempts if run.config["verifier"] == "paired" else ():
        passed = {words[0] for report in run.reports(each) for words in run.lines(report, "PASSED")}
        yield from (
            f"step {step} of {each['id']} was never passed" for step in each["steps"] if str(step) not in passed
        )


def altered_return(run: Run) -> Breaches:
    for each in run.attempts if run.config["verifier"] == "check" else ():
        for brief in (f"briefs/{each['id']}.{checker}.md" for checker in each["checkers"]):
            if not run.carries(brief, f"returns/{each['id']}.md"):
                yield f"{brief} does not hold returns/{each['id']}.md as it was written"


def altered_report(run: Run) -> Breaches:
    by_id, latest = {each["id"]: each for each in run.attempts}, dict[str, Attempt]()
    for each in run.attempts:
        earlier = by_id[each["continues"]] if each.get("continues") else latest.get(each["solver"])
        for report in run.reports(earlier) if earlier else ():
            if not run.carries(f"briefs/{each['id']}.md", report):
                yield f"briefs/{each['id']}.md does not hold {report} as it was written"
        latest[each["solver"]] = each


def pointer_not_parent(run: Run) -> Breaches:
    solvers = {each["id"]: each["solver"] for each in run.attempts}
    for each in run.attempts:
        pointers = set(re.findall(r"(?:returns|reports)/([\w-]+)\.", run.text(f"briefs/{each['id']}.md")))
        for pointer in sorted(pointers - set(each["parents"])):
            if solvers.get(pointer, each["solver"]) != each["solver"]:
                yield f"the brief of {each['id']} points to {pointer}, which is not among its parents"


def dropped_proof(run: Run) -> Breaches:
    for each in run.attempts:
        for name, *rest in run.lines(f"returns/{each['id']}.md", "PROOF"):
            kept = run.tree["proofs"].get(name, [])
            found = [(proof["submission"] or {"id": "none"})["id"] for proof in kept if proof["attempt"] == each["id"]]
            if [*rest, "none"][0] not in found:
                yield f"the proof of {name} in {each['id']} is not in tree.json"


def unrecorded_stop(run: Run) -> Breaches:
    if (run.folder / "STOP").exists() and not run.tree["stopped"]:
        yield "there is a file STOP, and tree.json does not say that the run was stopped"


def incomplete_verdict(run: Run) -> Breaches:
    if not run.text("tree.md").strip():
        yield "tree.md is missing or empty"
    if [words[0] for words in run.lines("verdict.md", "RESULT")] not in (["open"], ["proved"], ["disproved"]):
        yield "verdict.md needs one line RESULT: proved, disproved or open"
    verdict = run.text("verdict.md").splitlines()
    for name, proofs in run.tree["proofs"].items():
        for proof in proofs:
            if not all(any(word in line for line in verdict) for word in (name, proof["attempt"])):
                yield f"verdict.md drops the proof of {name} in {proof['attempt']}"


def unsupported_claim(run: Run) -> Breaches:
    submissions = [proof["submission"] for proofs in run.tree["proofs"].values() for proof in proofs]
    own = [each for each in submissions if each and each["theorem_id"] == run.tree["theorem_id"]]
    shown = {each["proof_type"] for each in own if each["status"] == "ACCEPTED"}
    for result, *_ in run.lines("verdict.md", "RESULT"):
        if result in SETTLED_BY and SETTLED_BY[result] not in shown:
            yield f"verdict.md says {result}, and tree.json has no such ACCEPTED submission of the theorem"


RULES = [
    *(parameters, incomplete_record, agent_cap, reused_agent, self_checking, unchecked_candidate, changed_pairing),
    *(unpassed_step, altered_return, altered_report, pointer_not_parent, dropped_proof, unrecorded_stop),
]
FINAL_RULES = [incomplete_verdict, unsupported_claim]


def breaches(folder: Path, *, is_finished: bool) -> list[str]:
    try:
        run = Run(folder)
        rules = RULES + FINAL_RULES if is_finished else RULES
        return [f"{rule.__name__}: {breach}" for rule in rules for breach in rule(run)]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        return [f"unreadable: {folder} is not laid out as references/record.md says; see tree.json first ({error!r})"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the run's folder")
    parser.add_argument("--unfinished", action="store_true", help="between rounds, when there is no verdict yet")
    options = parser.parse_args()
    if not (options.run / "tree.json").is_file():
        parser.error(f"{options.run} holds no tree.json")
    found = breaches(options.run, is_finished=not options.unfinished)
    print("\n".join(found) or "The run's files keep every rule.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
