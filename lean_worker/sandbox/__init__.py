"""Runs untrusted programs. `base` is the interface and `bubblewrap` its runner; there is no unsandboxed one."""
