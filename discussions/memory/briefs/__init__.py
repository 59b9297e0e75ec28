"""All that earlier work can tell an agent about one theorem, within a budget of tokens."""
