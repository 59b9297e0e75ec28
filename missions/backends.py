"""Tells `theorems`, through `user.has_perm`, what a captain may do to other people's work."""

from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model

from missions.models import Mission
from prove2me.accounts.models import User
from theorems.models import Submission, Theorem


class CaptainBackend(BaseBackend):
    def has_perm(self, user_obj: User | AnonymousUser, perm: str, obj: Model | None = None) -> bool:
        """A captain can make anything a member by linking it, so membership alone must give no power over it."""
        if perm != "theorems.deprecate" or not isinstance(obj, Theorem | Submission):
            return False
        if obj.is_private or not user_obj.is_active:
            return False
        theorem_id = obj.theorem_id if isinstance(obj, Submission) else obj.pk
        missions = Mission.objects.filter(is_private=False, memberships__theorem=theorem_id)
        return (
            missions.filter(captain=user_obj.pk, is_listed=True, approved_at__lt=obj.created_at).exists()
            and not missions.exclude(captain=user_obj.pk).exists()
        )
