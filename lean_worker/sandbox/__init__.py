"""Runs untrusted programs. `base` is the interface of `bubblewrap` and `oci`; there is no unsandboxed runner."""
