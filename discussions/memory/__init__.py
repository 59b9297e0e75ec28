"""What earlier work can tell a solver: briefs and lessons."""
