"""The drawing of what a theorem rests on."""
