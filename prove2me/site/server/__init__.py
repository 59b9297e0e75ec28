"""What `up` runs, and the web process around Django."""
