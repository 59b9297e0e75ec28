"""Campaigns, which track one number across missions, and collections, which group missions."""
