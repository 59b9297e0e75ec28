"""Publishing problems and definitions, and the checked modules that they become."""
