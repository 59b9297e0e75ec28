"""What every app stands on: settings, Celery, the conventions of the API, and accounts."""
