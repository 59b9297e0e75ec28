"""Search over what Lean declares: in the library of an environment, and in published work."""
