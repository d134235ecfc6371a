"""How many takes a second PostgreSQL can store and file for one campaign, however many workers there are.

Two cores cannot cut notes for many workers. So each take's SQL is recorded once, and played back by many connections.
Inside a transaction each sleeps for as long as Python worked, as if it had a core of its own.
"""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import psycopg
from psycopg.pq import TransactionStatus

from benchmarks.load import notes
from benchmarks.support.common import print_table
from benchmarks.support.scratch import scratch_instance, shell
from tests.instance.conftest import postgres_server

NOTES = 600
WORKERS = (1, 4, 16, 64)
ENROL = """
campaign = Campaign.objects.get()
Speaker.objects.bulk_create(Speaker(campaign=campaign, dialect="arz", consent=campaign.consent) for _ in range({}))
"""
RECORD = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from benchmarks.support.statements import record
record("notes", "statements")
"""
LOCK_THE_CAMPAIGN = "SELECT 1 FROM corpus_campaign FOR NO KEY UPDATE"


def play(url, takes, *, with_campaign_lock):
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as database:
        for statements in takes:
            for seconds, sql in statements:
                if database.info.transaction_status == TransactionStatus.INTRANS:
                    time.sleep(seconds)
                if with_campaign_lock and "FOR NO KEY UPDATE" in sql and 'FROM "corpus_speaker"' in sql:
                    database.execute(LOCK_THE_CAMPAIGN)
                database.execute(sql)


def processor_seconds(postgres):
    """Of PostgreSQL's processes, once those that served the workers have ended."""
    time.sleep(1)
    server = psutil.Process(int(Path(postgres.folder, "data/postmaster.pid").read_text().split()[0]))
    return sum(sum(process.cpu_times()[:4]) for process in [server, *server.children()])


def measure(postgres, takes, workers, *, with_campaign_lock):
    """Takes a second, and PostgreSQL's milliseconds of processor time for each."""
    postgres.query("postgres", "CREATE DATABASE played TEMPLATE enrolled")
    url = postgres.url("played")
    used = processor_seconds(postgres)
    began = time.perf_counter()
    with ThreadPoolExecutor(workers) as threads:
        shares = (takes[first::workers] for first in range(workers))
        list(threads.map(lambda share: play(url, share, with_campaign_lock=with_campaign_lock), shares))
    seconds = time.perf_counter() - began
    used = processor_seconds(postgres) - used
    assert postgres.query("played", "SELECT count(*) FROM corpus_take WHERE status = 'done'") == [(len(takes),)]
    postgres.query("postgres", "DROP DATABASE played")
    return len(takes) / seconds, 1000 * used / len(takes)


def recorded(postgres, sent):
    with scratch_instance(DATABASE_URL=postgres.create("recorded")) as instance:
        shell(instance, ENROL.format(len(sent)))
        postgres.query("postgres", "CREATE DATABASE enrolled TEMPLATE recorded")
        (instance.folder / "notes").write_bytes(pickle.dumps(sent))
        shell(instance, RECORD)
        return pickle.loads((instance.folder / "statements").read_bytes())


def run(corpora):
    columns = {}
    with postgres_server() as postgres:
        takes = recorded(postgres, notes(corpora, NOTES))
        for workers in WORKERS:
            rate, milliseconds = measure(postgres, takes, workers, with_campaign_lock=False)
            locked_rate, _milliseconds = measure(postgres, takes, workers, with_campaign_lock=True)
            columns[f"Workers: {workers}"] = {
                "Takes a second": f"{rate:.0f}",
                "The same, holding the campaign's lock too": f"{locked_rate:.0f}",
                "PostgreSQL's processor time for a take": f"{milliseconds:.1f} ms",
            }
    print_table(columns)
