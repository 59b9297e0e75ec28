"""The API's replies as plain text, without what an agent does not need. Lean's text stays as it is, ready to copy."""

from collections.abc import Iterable, Mapping
from typing import Any

from lean_worker.diagnostics import storable
from prove2me.site.mcp.api import WAIT_SECONDS

Reply = Mapping[str, Any]

MAX_STATEMENT = 400


def outcome(kind: str, reply: Reply) -> str:
    """Of a check, a submission or a reduction."""
    status = reply["status"]
    if status == "PENDING":
        advice = f"PENDING after {WAIT_SECONDS} seconds: call `result` with kind={kind} and id={reply['id']}."
        return lines(advice, reply.get("warning"))
    goals = [f"goal at {each['line']}:{each['column']}\n{each['goal']}" for each in reply.get("goals", [])]
    holes = reply.get("holes", [])
    # These messages only repeat the diagnostics and the goals.
    is_repeated = (status == "CE" and reply["diagnostics"]) or (status == "SORRY" and goals)
    shown = "" if is_repeated else reply["error_message"]
    return lines(
        status if kind == "check" else f"{status} ({kind} {reply['id']})",
        *(
            f"dead: it rests on {each['theorem_name']} ({each['reason']}, id {each['theorem_id']})"
            for each in reply.get("dead_lemmas", [])
        ),
        shown,
        *(_diagnostic(each, has_goals=bool(goals)) for each in reply["diagnostics"] if each["message"] not in shown),
        *goals,
        reply.get("checked_statement") and f"checked statement: {reply['checked_statement']}",
        *(lines(f"{each['kind']}: {each['message']}", each["counterexample"]) for each in reply.get("findings", [])),
        *(f"uses {_named(each)}" for each in reply.get("premises", [])),
        *(f"lemma {_named(each)}" for each in reply.get("lemmas", [])),
        *(f"the `sorry` of line {each['line']} stays: {each['reason']}" for each in holes if each["reason"]),
        reply.get("warning"),
        reply.get("extracted") and f"extracted:\n{reply['extracted']}",
    )


def _diagnostic(said: Reply, *, has_goals: bool) -> str:
    message = "unsolved goals" if has_goals and said["message"].startswith("unsolved goals\n") else said["message"]
    place = f"{said['line']}:{said['column']}" + (f" of {said['field']}" if said["field"] else "")
    return f"{said['severity']} at {place}: {message}"


def declarations(reply: Reply) -> str:
    found = [
        lines(
            f"{each['name']} : {each['type']}",
            f"  import {each['module']}" + (f" ({each['status']}, id {each['theorem_id']})" if each["status"] else ""),
            each["docstring"] and f"  {_short(each['docstring'].partition(chr(10) * 2)[0])}",
        )
        for each in reply["declarations"]
    ]
    more = reply["has_more"] and "There are more: narrow the search, or raise `limit`."
    return lines(
        *found or ["Nothing found. Use fewer words, and the full names of constants."], more, reply.get("warning")
    )


def leaves(reply: Reply) -> str:
    found = [
        f"{_named(each)}: would complete {each['closability']} more{', claimed' if each['claimed_by'] else ''}"
        for each in reply["open_leaves"]
    ]
    return lines(f"Open leaves: {reply['total']}", *found)


def work(missions: Iterable[Reply], theorems: Reply) -> str:
    return lines(
        *(
            f"mission {each['id']}: {_short(each['name'])}; goal {each['main_theorem']['theorem_id']}"
            for each in missions
        ),
        f"Open theorems: {theorems['total']}",
        *(f"{each['theorem_id']}: {_short(each['formal_statement'])}" for each in theorems["theorems"]),
    )


def lines(*parts: object) -> str:
    return "\n".join(str(part) for part in parts if part)


def _named(theorem: Reply) -> str:
    return f"{theorem['theorem_name']} ({theorem['status']}, id {theorem['theorem_id']})"


def _short(text: str) -> str:
    return storable(" ".join(text.split()), MAX_STATEMENT)
