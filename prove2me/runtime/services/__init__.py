"""The embedded PostgreSQL and Redis, which run for as long as any command uses them."""
