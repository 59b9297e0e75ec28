"""Small folders in both layouts."""


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def imports(*modules):
    roots = {"Thm": "Theorems", "Def": "Definitions"}
    return "".join(f"import {roots[module[:3]]}.{module}\n" for module in modules)


def exported_statement(module, body, blocks=""):
    return (
        f"-- Prove2me | {module}\n-- name    : ignored\n-- status  : Proved\n-- author  : @Ada `L`\n"
        f"-- created : 2026-09-07T02:28:30.293712+00:00\n-- url     : https://example.org/theorems/1\n{blocks}\n{body}"
    )


def exported_solution(name, body, number=1, proof_type="prove"):
    return (
        f"-- Prove2me | solution {number} for {name}\n-- status  : ACCEPTED   ({proof_type})\n-- author  : @bob_b\n"
        "-- created : 2026-09-20T19:55:42.678144+00:00\n-- url     : https://example.org/submissions/2\n"
        f"-- note    : a sketch,\n--           on two lines.\n\n{body}"
    )


BLOCKS = (
    "-- title:\n--   Twice $2$\n"
    "-- statement:\n--   One\rline.\n--\n--     source: indented\n--   title:\n"
    "-- source:\n--   Folklore, p. 1\n"
)
STATEMENT_CREDIT = "Originally published by `@Ada 'L'` on 2026-09-07 at <https://example.org/theorems/1>."
SOLUTION_CREDIT = "Originally published by `@bob_b` on 2026-09-20 at <https://example.org/submissions/2>."
