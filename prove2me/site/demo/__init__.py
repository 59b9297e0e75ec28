"""The `demo` command: two accounts run a mission, that there are infinitely many primes, over the public API."""
