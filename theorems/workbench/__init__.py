"""Tools for a solver that has no Lean of its own. Nothing that they say settles a theorem."""
