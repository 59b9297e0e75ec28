"""Users' Markdown, formulas and Lean as safe HTML."""
