"""Reads `lakefile.toml` and `lakefile.lean`. Neither is ever run."""
