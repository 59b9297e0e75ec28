"""The other ways in which work reaches the judge, and real proofs, against plain Lean on the same files."""

import re
import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import Figure, benchmark, in_turns
from tests.benchmarks.provers import PlainLean, fresh, rest, starts
from tests.benchmarks.workloads import workload

SIZES = (1, 20)


def _email(solver):
    return solver.client.get("/me").json()["email"]


@benchmark
def importing(options):
    work = workload(options)
    plain = PlainLean.beside(work.live)

    def figure(size):
        with tempfile.TemporaryDirectory() as folder:
            for part in ("Theorems", "Solutions"):
                Path(folder, part).mkdir()
            for _ in range(size):
                name, header = fresh("imported"), work.new_header()
                Path(folder, f"Theorems/Thm_{name}.lean").write_text(
                    f"{header}\n\ntheorem {name} {work.claim} := by sorry\n"
                )
                Path(folder, f"Solutions/Sol_{name}.lean").write_text(work.proof(header))
            return work.figure(
                f"`prove2me import` of {2 * size} files",
                "",
                1,
                lambda _: work.live.run("import", folder, "--as", _email(work.solver)),
                lambda _: [plain.build(file.read_text()) for file in Path(folder).glob("*/*.lean")],
            )

    yield from map(figure, SIZES)


@benchmark
def proposals(options):
    work = workload(options)
    client, plain = work.solver.client, PlainLean.beside(work.live)

    def post(path, **body):
        return client.post(path, json=body).raise_for_status().json()

    field = post("/fields", name="Benchmarks")["id"]

    def figures(size):
        about = {"description": "Timed.", "mission_type": "Textbook", "field_ids": [field], "visibility": "private"}
        path = "/mission-proposals/" + post("/mission-proposals", name=fresh("Mission "), **about)["id"]
        headers = [work.new_header() for _ in range(size)]
        for header in headers:
            name = fresh("drafted")
            statement = {"theorem_name": name, "formal_statement": f"theorem {name} {work.claim} := by sorry"}
            words = {"theorem_title": name, "natural_language_statement": name}
            item = post(f"{path}/items", kind="theorem", preamble=header, **statement, **words)["id"]
        client.patch(path, json={"main_item_id": item}).raise_for_status()
        for each in client.get(path).json()["items"]:
            post(f"{path}/items/{each['id']}/confirm")

        def finish(action, status):
            post(f"{path}/{action}")
            while (reply := client.get(f"{path}?wait=60").json())["publishing"]:
                pass
            assert reply["status"] == status, reply

        def build(_):
            for header in headers:
                plain.build(work.statement(header))

        yield work.figure(f"checking {size} drafts", "", 1, lambda _: finish("check", "Draft"), build)
        yield work.figure(f"launching {size} drafts", "", 1, lambda _: finish("submit", "Private"), build)

    for size in SIZES:
        yield from figures(size)


@benchmark
def rejudging(options):
    work = workload(options)
    plain = PlainLean.beside(work.live)

    def figure(size):
        files = [work.proof(work.new_header()) for _ in range(size)]
        ids = [work.solver.prove(code)["id"] for code in files]
        return work.figure(
            f"`prove2me rejudge` of {size} proofs",
            "",
            1,
            lambda _: work.live.run("rejudge", "--wait", "--submission", *ids),
            lambda _: [plain.prove(code) for code in files],
        )

    yield from map(figure, SIZES)


@benchmark
def real_proofs(options):
    """Each proof is sent once, as its theorem's first. It is ready if the statement, sent before it, has its base."""
    if not options.export:
        return
    work = workload(options)
    with tempfile.TemporaryDirectory() as statements:
        live, solver, pairs = work.live, work.solver, []
        for part in ("Definitions", "Theorems"):
            Path(statements, part).mkdir()
            for file in (options.export / part).iterdir():
                Path(statements, part, file.name).write_bytes(file.read_bytes())
        live.run("import", statements, "--as", _email(solver))
        plain = PlainLean.beside(live)
        for file in sorted(options.export.glob("Solutions/*.lean")):
            code = file.read_text()
            name, how = re.search(r"solution \d+ for (\S+)\n(.*)", code).groups()
            kind = "disprove" if "(disprove)" in how else "prove"
            (target,) = solver.client.get("/theorems", params={"theorem_name": name}).json()["theorems"]
            solver.pose(": True", _imports(target["preamble"]))
            first, second, is_ready = _first_and_second_try(live, solver, plain, code, target["theorem_id"], kind)
            pairs.append((first, second, is_ready))
            yield Figure(f"{name}, {'ready' if is_ready else 'cold'}", *first)
    for label, chosen in [
        ("that start ready", [first for first, _, is_ready in pairs if is_ready]),
        ("under a library header of their own", [first for first, _, is_ready in pairs if not is_ready]),
        ("at a second try", [second for _, second, _ in pairs]),
    ]:
        if chosen:
            middle = sorted(chosen, key=lambda times: times[0] / times[1])[len(chosen) // 2]
            yield Figure(f"{len(chosen)} real proofs {label}: the one with the median ratio", *middle)
            yield Figure("their mean", *map(statistics.mean, zip(*chosen, strict=True)))


def _imports(preamble):
    return "\n".join(line for line in preamble.splitlines() if line.startswith("import ") and "Theorems." not in line)


def _first_and_second_try(live, solver, plain, code, theorem_id, kind):
    before, counts = starts(live), []

    def ours(number):
        solver.prove(f"{code}\n-- try {number}", theorem_id, proof_type=kind)

    def between():
        rest(live)
        counts.append(starts(live) - before)

    first, second = zip(*in_turns(2, ours, lambda _: plain.prove(code), before=between), strict=True)
    return first, second, bool(counts[1]["ready"])
