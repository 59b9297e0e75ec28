"""Makes a job start ready. It serves only the untrusted steps, and when any of it fails the job starts cold."""
