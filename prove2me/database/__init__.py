"""Django's PostgreSQL backend, with bounded waits and a pool that recovers at once from a restart."""
