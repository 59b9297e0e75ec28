"""The judge: compiles, exports and checks Lean files in sandboxes. It knows no Django and no database."""
