"""Finding theorems by words, tags and likeness."""
