"""Lake projects that are pushed here whole, and whose proofs are pulled back."""
