"""Middleware for every form of the pages and the admin: it acts once, and what was typed is not lost."""
