"""The Django admin as moderators use it: records to read, and actions to use with a reason."""
