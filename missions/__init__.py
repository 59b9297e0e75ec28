"""Fields, proposals and their reviews, missions, milestones, resources and leaderboards."""
