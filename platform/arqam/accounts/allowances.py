"""Rate limits, counted in the database so that every web process shares them."""

import time
from dataclasses import dataclass

from django.db.models import F
from django.utils.crypto import salted_hmac

from arqam.accounts.models import Allowance


class Exhausted(Exception):
    """A rate limit has been reached. It becomes a 429."""

    def __init__(self, wait_seconds: int) -> None:
        super().__init__(f"Too many requests. Try again in {wait_seconds} seconds.")
        self.wait_seconds = wait_seconds


def now() -> int:
    return int(time.time())


@dataclass(frozen=True)
class Limit:
    """`who` may spend `most` in each window. Windows are fixed on the clock, and do not slide."""

    who: str
    most: int
    window_seconds: int

    def spend(self, cost: int = 1) -> None:
        """Count a cost, or raise `Exhausted` if it would pass the limit."""
        window = self._current_window()
        row = Allowance.objects.filter(pk=window.pk)
        used = row.values_list("used", flat=True).first()
        if used is None:
            Allowance.objects.bulk_create([window], ignore_conflicts=True)
            used = 0
        # A refusal only reads, so that a flood does not hold SQLite's write lock.
        if used + cost > self.most:
            raise _exhausted(window)
        # Another process may have spent it since.
        if not row.filter(used__lte=self.most - cost).update(used=F("used") + cost):
            raise _exhausted(window)

    def refund(self) -> None:
        """Give back a cost of one."""
        Allowance.objects.filter(pk=self._current_window().pk, used__gt=0).update(used=F("used") - 1)

    def _current_window(self) -> Allowance:
        ends_at = (now() // self.window_seconds + 1) * self.window_seconds
        # Keyed, so that the table holds no address or user name.
        key = salted_hmac("arqam.allowance", f"{self.who} {ends_at}").hexdigest()
        return Allowance(key=key, ends_at=ends_at)


def _exhausted(window: Allowance) -> Exhausted:
    return Exhausted(wait_seconds=max(1, window.ends_at - now()))


def forget_past() -> None:
    """Delete the windows that have ended."""
    Allowance.objects.filter(ends_at__lt=now()).delete()
