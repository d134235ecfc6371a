import gc
import os

import hypothesis
import pytest
from django.core.management.color import no_style
from django.db import connection
from django.test import Client
from threadpoolctl import threadpool_limits

from arqam.accounts.models import Role, User
from arqam.corpus.models import Campaign, Consent, Speaker
from recognizer.models.bundle import load_starter
from recognizer.models.tagger import Tagger
from recognizer.training.starters.corpora import Corpora
from tests import migrated, needs, sounds
from tests.cast import Visitor, approve

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("quick")
# Two test processes and their servers fill the cores. The variable reaches the libraries that are loaded later.
threadpool_limits(1)
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Their files take longest. Left to the end, one would keep a process busy while the other has nothing to do.
FIRST_FOLDERS = ["instance", "readers", "stored", "browser"]


def pytest_configure(config):
    # xdist would start with the files that have the most tests, and those are the quick ones.
    config.option.loadscopereorder = False
    # Python looks for cycles after every 700 new objects, and a page makes many thousands.
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    places = {folder: place for place, folder in enumerate(FIRST_FOLDERS)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


def pytest_collection_finish():
    # Or each full garbage collection would search every library and every test.
    gc.freeze()


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """On SQLite, pytest-django finds its database there already, and migrated."""
    if connection.vendor != "sqlite":
        return False
    migrated.copy_to(connection.settings_dict["TEST"]["NAME"])
    return True


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.CACHE_DIR = tmp_path / "cache"
    settings.WITHDRAWALS_FILE = tmp_path / "withdrawals.jsonl"
    settings.LANGUAGE_CODE = "en"
    # Or every test client would begin by listing the static files.
    settings.WHITENOISE_AUTOREFRESH = True


@pytest.fixture(scope="session")
def _migrated_rows(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        return [*Campaign.objects.all(), *Consent.objects.all()]


@pytest.fixture(autouse=True)
def _fresh_database(request):
    """A test with real transactions empties every table, and in a parallel run any test may follow one."""
    if not request.node.get_closest_marker("django_db") and {"db", "transactional_db"}.isdisjoint(request.fixturenames):
        return
    request.getfixturevalue("db")
    rows = request.getfixturevalue("_migrated_rows")
    if not Campaign.objects.exists():
        for row in rows:
            row.save()
    if not Speaker.objects.exists():
        # A generated voice goes by its speaker's id.
        ids = {"table": Speaker._meta.db_table, "column": "id"}
        for statement in connection.ops.sequence_reset_by_name_sql(no_style(), [ids]):
            connection.cursor().execute(statement)


@pytest.fixture(scope="session")
def corpora():
    return Corpora(needs.corpora())


@pytest.fixture(scope="session")
def starter():
    return Tagger(load_starter())


@pytest.fixture
def digits(db):
    return Campaign.objects.get(slug=Campaign.DEFAULT_SLUG)


@pytest.fixture
def vowels(db):
    """A campaign of generated words, with no model."""
    campaign = Campaign.objects.create(
        slug="vowels", name={"en": "Vowels"}, language="en", vocabulary=sounds.WORDS, own_dialects=["north", "south"]
    )
    campaign.consents.create(version=1, text={"en": "We record you."}, licence="CC0")
    return campaign


def signed_in(name, role):
    client = Client()
    client.cookies["django_language"] = "en"
    client.user = User.objects.create_user(name, role=role)
    client.force_login(client.user)
    return client


@pytest.fixture
def admin(db):
    return signed_in("admin", Role.ADMIN)


@pytest.fixture
def reviewer(db):
    return signed_in("reviewer", Role.REVIEWER)


@pytest.fixture
def colleague(db):
    return signed_in("colleague", Role.REVIEWER)


@pytest.fixture
def researcher(db):
    return signed_in("researcher", Role.RESEARCHER)


@pytest.fixture
def crowd(vowels, admin):
    """A training, a validation and a test speaker, with an approved take each."""
    visitors = [Visitor(vowels) for _ in range(3)]
    for visitor in visitors:
        approve(admin, visitor.record())
    return visitors
