"""The embedded broker."""

from concurrent.futures import ThreadPoolExecutor
from queue import Empty

import pytest
from kombu import Connection

from arqam.jobs import broker


@pytest.fixture
def queue(settings, tmp_path):
    settings.BROKER_FILE = tmp_path / "broker.sqlite3"
    broker.prepare()
    return lambda name: Connection("localhost", transport=broker.Transport).SimpleQueue(name, no_ack=True)


def drained(queue):
    received = []
    while True:
        try:
            received.append(queue.get_nowait().payload)
        except Empty:
            return received


def test_each_message_reaches_one_worker_of_its_own_queue_in_order(queue):
    audio = queue("audio")
    queue("training").put("a run")
    for number in range(200):
        audio.put(number)
    assert len(audio) == 200

    with ThreadPoolExecutor(4) as threads:
        shares = list(threads.map(drained, [queue("audio") for _worker in range(4)]))

    assert sorted(number for share in shares for number in share) == list(range(200))
    assert all(share == sorted(share) for share in shares)
    assert drained(queue("training")) == ["a run"]
