"""Lake projects that leave the server: a workspace to solve a theorem in, and a certificate of one that is settled."""
