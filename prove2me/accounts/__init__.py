"""Accounts, their credentials and their profiles."""
