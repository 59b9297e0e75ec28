"""The `demo` command: two accounts prove that there are infinitely many primes, over the public API."""
