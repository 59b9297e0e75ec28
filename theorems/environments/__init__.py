"""Environments: a Lean toolchain with a pinned library, and the judge that this host runs for each."""
