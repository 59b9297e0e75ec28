"""Other ways to check a file, against plain Lean."""

import json
import subprocess

from tests.benchmarks.measuring import Figure, benchmark, medians
from tests.benchmarks.provers import PlainLean, proof


@benchmark
def peers(options):
    plain = PlainLean()
    rechecked, alone = medians(
        options.rounds,
        lambda _: plain.prove_and_recheck(proof("import Lean")),
        lambda _: plain.prove(proof("import Lean")),
    )
    yield Figure("`lean`, then `leanchecker`", rechecked, alone)
    if not options.repl:
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([options.repl], env=plain.env, text=True, **pipes) as repl:

        def ask(**request):
            repl.stdin.write(json.dumps(request) + "\n\n")
            repl.stdin.flush()
            reply = json.loads("".join(iter(repl.stdout.readline, "\n")))
            assert "messages" not in reply, reply
            return reply

        header = ask(cmd="import Lean")["env"]
        warm, alone = medians(
            options.rounds, lambda _: ask(cmd=proof(""), env=header), lambda _: plain.prove(proof("import Lean"))
        )
    yield Figure("the Lean REPL with a warm header, which checks nothing", warm, alone)
