"""One file that holds all that cannot be fetched or built again. docs/operating.md gives its format."""
