"""Runs `arqam` commands and stops them at a chosen step. A step is a change to a file, or a write to the database.

It reads `[arguments, step, how]` lines and answers `[exit code, steps taken]`. Each command is a fork of this process,
which has imported everything already.
"""

import itertools
import json
import os
import signal
import sqlite3
import sys
import threading
import traceback

import django
from django.db import OperationalError
from django.db.backends.signals import connection_created

FILE_EVENTS = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"}


def run(arguments, stop_at, how, report):
    from arqam import cli

    steps = itertools.count(1)

    def step(*, in_database):
        if threading.current_thread() is not threading.main_thread():
            return
        number = next(steps)
        os.pwrite(report, b"%12d" % number, 0)
        if number != stop_at:
            return
        if how != "error":
            os.kill(os.getpid(), signal.Signals[how])
        elif in_database:
            cause = sqlite3.OperationalError("disk I/O error")
            cause.sqlite_errorcode = sqlite3.SQLITE_IOERR
            raise OperationalError(*cause.args) from cause

    def on_query(execute, sql, parameters, many, context):
        if context["connection"].alias == "default" and sql.startswith(("INSERT", "UPDATE", "DELETE", "BEGIN")):
            step(in_database=True)
        return execute(sql, parameters, many, context)

    def on_connection(connection, **_):
        connection.execute_wrappers[:] = [on_query]

    connection_created.connect(on_connection)
    if how != "error":
        sys.addaudithook(lambda event, _: event in FILE_EVENTS and step(in_database=False))
    sys.argv = ["arqam", *arguments]
    cli.main()


def serve():
    os.environ["DJANGO_SETTINGS_MODULE"] = "arqam.settings"
    django.setup()
    import arqam.cli
    import arqam.operations.restoring
    import arqam.urls  # noqa: F401

    for line in sys.stdin:
        report = os.memfd_create("steps")
        if not (child := os.fork()):
            os.dup2(2, 1)
            code = 0
            try:
                run(*json.loads(line), report)
            except SystemExit as stop:
                print(stop, file=sys.stderr)
                code = int(bool(stop.code))
            except BaseException:
                traceback.print_exc()
                code = 2
            sys.stdout.flush()
            os._exit(code)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        print(json.dumps([code, int(os.pread(report, 12, 0) or 0)]), flush=True)
        os.close(report)


if __name__ == "__main__":
    serve()
