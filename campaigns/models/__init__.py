from campaigns.models.campaigns import Campaign, Comparison, Entry
from campaigns.models.collections import Collection, Listing, Suggestion

__all__ = ["Campaign", "Collection", "Comparison", "Entry", "Listing", "Suggestion"]
