"""`prove2me import`: sends a folder of Lean files through the judge."""
