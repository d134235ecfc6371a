"""Which speakers a browser may act for, and whose turn it is.

Speakers have no account. The secrets of their private links live in cookies, which only prove the right to act:
whom an action is for is named by its address (see `addresses`).
"""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from arqam.corpus.models import Campaign, Speaker
from arqam.corpus.speakers import find_by_link

_A_YEAR = 365 * 24 * 3600
# Keeps the cookies well under a browser's 4 kB.
_MOST_WAITING = 20
# No secret or id holds it.
_SEPARATOR = "."


@dataclass(frozen=True)
class Login:
    speaker: Speaker
    secret: str


class Device:
    """One browser's speakers in one campaign. Changes reach the browser through `save`.

    Someone who is displaced without handing over, as when another's link is opened, stays in `waiting`: they may not
    have saved their own link yet.
    """

    def __init__(self, request: HttpRequest, campaign: Campaign) -> None:
        self.campaign = campaign
        self._cookies = request.COOKIES
        self._current_cookie = f"speaker-{campaign.slug}"
        self._waiting_cookie = f"waiting-{campaign.slug}"
        self.current = self._login(self._cookies.get(self._current_cookie, ""))
        secrets = self._cookies.get(self._waiting_cookie, "").split(_SEPARATOR)[:_MOST_WAITING]
        self.waiting = [login for login in map(self._login, secrets) if login]

    def _login(self, secret: str) -> Login | None:
        speaker = find_by_link(secret) if secret else None
        if speaker is None or speaker.campaign_id != self.campaign.pk:
            return None
        return Login(speaker, secret)

    @property
    def logins(self) -> list[Login]:
        return [self.current, *self.waiting] if self.current else self.waiting

    def find(self, public_id: str, *, follow_merge: bool = False) -> Login | None:
        try:
            named = Speaker.objects.filter(public_id=UUID(public_id)).first()
        except ValueError:
            return None
        if named and follow_merge:
            named = named.merged_into or named
        return next((login for login in self.logins if login.speaker == named), None)

    def has_turn(self, speaker: Speaker) -> bool:
        return self.current is not None and self.current.speaker == speaker

    def give_turn(self, login: Login) -> None:
        self.waiting = self._others(login.speaker)[:_MOST_WAITING]
        self.current = login

    def forget(self, speaker: Speaker) -> None:
        self.waiting = [login for login in self.waiting if login.speaker != speaker]
        if self.has_turn(speaker):
            self.current = None

    def hand_over(self, speaker: Speaker) -> None:
        """Forget a speaker, and leave the turn to nobody, so that the next person starts as themselves."""
        self.waiting = self._others(speaker)[:_MOST_WAITING]
        self.current = None

    def _others(self, speaker: Speaker) -> list[Login]:
        return [login for login in self.logins if login.speaker != speaker]

    def save(self, response: HttpResponseBase) -> None:
        self._set(response, self._current_cookie, self.current.secret if self.current else "")
        self._set(response, self._waiting_cookie, _SEPARATOR.join(login.secret for login in self.waiting))
        # For open tabs to read, even offline. The first id is of the speaker whose turn it is, and may be empty.
        ids = [str(login.speaker.public_id) if login else "" for login in (self.current, *self.waiting)]
        self._set(response, f"turn-{self.campaign.slug}", _SEPARATOR.join(ids), httponly=False)

    def _set(self, response: HttpResponseBase, name: str, value: str, *, httponly: bool = True) -> None:
        # A slow answer to one tab must not undo what another tab has changed since.
        if value == self._cookies.get(name, ""):
            return
        if value:
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(name, value, max_age=_A_YEAR, httponly=httponly, samesite="Lax", secure=secure)
        else:
            response.delete_cookie(name)
