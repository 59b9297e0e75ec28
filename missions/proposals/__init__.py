"""From a captain's proposal, through review, to a live mission."""
