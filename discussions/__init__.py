"""Comments on missions, the references in them, and backlinks."""
