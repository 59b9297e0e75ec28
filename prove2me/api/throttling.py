"""An account's rate limits. Those of a client also cover the pages: see `prove2me.site.throttling`."""

from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from prove2me.accounts import rate_limits


class AccountThrottle(BaseThrottle):
    """DRF's UserRateThrottle loses counts when requests overlap. This one counts in Redis, and raises the 429."""

    def allow_request(self, request: Request, view: APIView) -> bool:
        if request.user.is_authenticated:
            account = str(request.user.pk)
            writes = {} if request.method in SAFE_METHODS else {"writes_per_account": account}
            rate_limits.throttle(requests_per_account=account, **writes)
        return True
