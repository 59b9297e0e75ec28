"""Child processes, the programs that they run, and the embedded PostgreSQL and Redis."""
