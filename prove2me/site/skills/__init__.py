"""The documents that teach agents this server, in the Agent Skills format."""
