"""How theorems hang together: decompositions, the drawn graph and the frontier."""
