"""The Django admin as moderators use it: records to read, and powers to use with a reason."""
