"""Solutions, their verdicts, and the statuses that follow from those."""
