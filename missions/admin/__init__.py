from missions.admin import missions, reviews

__all__ = ["missions", "reviews"]
