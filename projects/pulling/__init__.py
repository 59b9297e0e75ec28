"""Writes the proofs that were found here into the files of a project's last push, and compiles the result."""
