from theorems.admin import jobs, submissions, theorems

__all__ = ["jobs", "submissions", "theorems"]
