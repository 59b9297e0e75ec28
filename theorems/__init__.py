"""Environments, theorems and definitions, the jobs that check them, and the status that follows."""
