"""Every page's time with a million clips: of ten digits; and of 2,000 words and 300 dialects, among 500 campaigns."""

import json
from contextlib import contextmanager
from pathlib import Path

from benchmarks.support.scratch import scratch_instance, send_a_note, shell

AIM_MS = 300
SLOWEST_LISTED = 12
SHAPES = {
    "10 words, 20 dialects": {},
    "2,000 words, 300 dialects, 500 campaigns": {"words": 2000, "dialect_count": 300, "campaigns": 500},
}
IN_SHELL = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}); "


@contextmanager
def filled(corpora, takes, **environment):
    with scratch_instance(**environment) as instance, instance:
        instance.admin = instance.first_admin()
        send_a_note(instance, corpora)
        shell(instance, f"{IN_SHELL}from benchmarks.support import large; large.fill({takes})")
        yield instance


def times_with(corpora, takes, shape):
    with scratch_instance() as instance:
        with instance:
            instance.first_admin()
            send_a_note(instance, corpora)
        filling = f"large.add_the_rest(large.fill({takes}, rows_only=True, **{shape}))"
        shell(instance, f"{IN_SHELL}from benchmarks.support import large; {filling}")
        return json.loads(shell(instance, f"{IN_SHELL}from benchmarks.support import page_times; page_times.report()"))


def print_tables(by_shape):
    runs = list(by_shape.values())
    head = f" {' | '.join(by_shape)} |\n|---|{'---|' * len(runs)}"

    def row(name, cells):
        print(f"| {name} | {' | '.join(map(str, cells))} |")

    def ms(times, kind, name):
        return times[kind].get(name, [0])[0]

    pages = sorted(runs[0]["pages"], key=lambda name: -max(ms(times, "pages", name) for times in runs))
    print(f"| Page, in ms |{head}")
    for name in pages[:SLOWEST_LISTED]:
        row(f"`{name}`", [ms(times, "pages", name) for times in runs])
    row("The slowest other", [max(ms(times, "pages", name) for name in pages[SLOWEST_LISTED:]) for times in runs])
    within = [[time <= AIM_MS for time, _queries in times["pages"].values()] for times in runs]
    row(f"Within {AIM_MS} ms", [f"{sum(each)} of {len(each)}" for each in within])
    row("One plain query for the clips by dialect and word", [times["floor"][0] for times in runs])
    row("Storing all the columns for the first time", [f"{times['first storing']} s" for times in runs])
    print(f"\n| Idle job, in ms |{head}")
    for name in runs[0]["jobs"]:
        row(f"`{name}`", [ms(times, "jobs", name) for times in runs])


def run(corpora):
    print_tables({title: times_with(corpora, 100_000, shape) for title, shape in SHAPES.items()})
