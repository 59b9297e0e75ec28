"""Teams: groups of accounts that share private work."""
