import pytest
from django.test import Client, RequestFactory

from arqam.accounts.models import Allowance, User
from arqam.accounts.throttles import client_address
from arqam.corpus.models import Speaker
from tests.cast import Visitor


@pytest.fixture(autouse=True)
def _one_window(monkeypatch):
    monkeypatch.setattr("arqam.accounts.allowances.now", lambda: 6000)


@pytest.mark.parametrize(
    ("proxies", "forwarded", "seen"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "", "127.0.0.1"),
        (1, "198.51.100.9, 192.0.2.1", "192.0.2.1"),
        (2, "198.51.100.9, 192.0.2.1, 10.0.0.1", "192.0.2.1"),
        (1, "2001:db8::1:2", "2001:db8::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
        (1, "nonsense", "127.0.0.1"),
    ],
)
def test_only_trusted_proxies_say_who_the_client_is(settings, proxies, forwarded, seen):
    settings.PROXIES = proxies
    assert client_address(RequestFactory().get("/", headers={"X-Forwarded-For": forwarded}).META) == seen


def test_guessing_is_stopped_without_locking_out_the_owner_or_the_room(db):
    User.objects.create_user("amal", password="right")
    User.objects.create_user("badr", password="right")

    def sign_in(name, password, address="192.0.2.1"):
        return Client(REMOTE_ADDR=address).post("/login/", {"username": name, "password": password}).status_code

    assert [sign_in(name, "wrong") for name in ["amal", " AMAL"] * 5] == [200] * 10
    assert (sign_in("amal", "right"), sign_in("amal", "right", "192.0.2.2")) == (429, 302)
    assert {sign_in("badr", "right") for _ in range(12)} == {302}
    assert {sign_in(f"guess{n}", "wrong") for n in range(150)} == {200, 429}
    assert Allowance.objects.count() < 100
    assert "amal" not in str(list(Allowance.objects.values()))


def test_a_classroom_shares_an_address_and_a_flood_waits(vowels, settings):
    room = [Visitor(vowels) for _ in range(40)]
    assert {visitor.send(b"").status_code for visitor in room for _ in range(3)} == {400}
    settings.PEOPLE_PER_ADDRESS = 2
    late = Client().post(
        "/c/vowels/", {"consent": vowels.consent.pk, "dialect": "north"}, headers={"Accept": "text/html"}
    )
    assert (late.status_code, late["Retry-After"], Speaker.objects.count()) == (429, "600", 40)
    assert room[0].send(b"").json()["code"] == "throttled"
    assert [Client().post("/c/arabic-digits/try/").status_code for _ in range(11)] == [400] * 10 + [429]
