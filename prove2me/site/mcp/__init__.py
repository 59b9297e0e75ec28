"""`/mcp`: the solver's part of the API, as tools of the Model Context Protocol."""
