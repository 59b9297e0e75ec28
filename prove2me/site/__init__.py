"""What stands on every app: the URLs, the web server and `up`."""
