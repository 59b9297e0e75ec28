"""The commands `push` and `pull`. They are clients of the API, and need no Django, Lean, data folder or database."""
