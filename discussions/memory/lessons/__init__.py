"""What solvers learnt: they write it, and verdicts give it credit."""
