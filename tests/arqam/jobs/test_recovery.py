from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from arqam.corpus.models import Clip, Take
from arqam.corpus.takes import files, processing
from arqam.jobs import leases
from arqam.jobs.celery import app
from tests import sounds
from tests.cast import Visitor


@pytest.fixture
def queued(vowels):
    return Visitor(vowels).send(sounds.wav()).json()["id"]


def lapse():
    Take.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_doubled_message_makes_one_set_of_clips(queued):
    processing.process_take(queued)
    processing.process_take(queued)
    assert Clip.objects.count() == 3


def test_a_worker_that_lost_its_lease_stores_nothing(queued):
    with leases.claimed(Take, queued) as slow:
        processing.process_take(queued)
        assert not Clip.objects.exists()
        lapse()
        processing.process_take(queued)
        assert not leases.finish(slow)
    assert (Clip.objects.count(), Take.objects.get().attempts) == (3, 2)


def test_the_sweeper_sends_a_lost_message_again(queued, django_capture_on_commit_callbacks):
    with app.connection() as connection, connection.SimpleQueue(app.amqp.queues["audio"]) as broker:
        broker.clear()
        lapse()
        with django_capture_on_commit_callbacks(execute=True):
            leases.sweep()
            leases.sweep()
        assert (broker.get(timeout=5).payload[0], broker.clear()) == ([queued], 0)


def test_a_take_that_keeps_failing_is_set_aside_and_can_be_retried(queued, admin):
    take = Take.objects.get()
    original = files.read(take.id)
    default_storage.delete(files.key(take.id))
    for _ in range(leases.MAX_ATTEMPTS):
        with pytest.raises(FileNotFoundError):
            processing.process_take(queued)
        lapse()
    leases.sweep()

    assert "FileNotFoundError" in admin.get("/admin/campaigns/vowels/").text
    default_storage.save(files.key(take.id), ContentFile(original))
    admin.post("/admin/campaigns/vowels/retry/")
    processing.process_take(queued)
    assert Clip.objects.count() == 3
