"""Scans on Dask: a cluster that the test starts on the loopback address, and the one that `scan` starts itself."""

import http.client
import json
import logging
import os
import socket
import ssl
import subprocess
import sys

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import tickscope
from tickscope.batch import cluster
from tickscope.cli import main
from tickscope.scanning import FailedDaysWarning


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    options = {"silence_logs": logging.CRITICAL, "local_directory": str(tmp_path_factory.mktemp("dask")), **quiet}
    options["scheduler_kwargs"]["allowed_failures"] = 0
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **options) as started,
        Client(started, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_rows_also_when_a_worker_is_killed_midway(store, client, tmp_path):
    expected, killed = tickscope.scan(store, "dives", workers=0), tmp_path / "killed"

    def dives(day):
        if (day.symbol, day.date.day) == ("000003", 1) and not killed.exists():
            killed.touch()
            os._exit(9)
        return day.dives()

    pd.testing.assert_frame_equal(tickscope.scan(store, "dives", client), expected)
    pd.testing.assert_frame_equal(tickscope.scan(store, dives, client), expected)
    assert killed.exists() and len(expected) >= 4 and client.status == "running"


def test_a_day_that_always_kills_its_worker_fails_alone(market, client):
    with pytest.warns(FailedDaysWarning, match="1 of 4 days failed.*\n  000002 on 2024-03-01: Its worker died"):
        found = tickscope.scan(market, lambda day: os._exit(9) if day.symbol == "000002" else 1, client, date=20240301)
    assert found["symbol"].tolist() == ["000001", "000003", "000004"]


_SCRIPT = """
import json, os, sys, psutil, tickscope
print("started", file=sys.stderr)
LOT, ME, environment = 100, os.getpid(), dict(os.environ)

def listening(day):
    family = [psutil.Process(ME), psutil.Process()]
    hosts = {each.laddr.ip for member in family for each in member.net_connections() if each.status == "LISTEN"}
    return {"lots": day.trades["qty"].sum() // LOT, "hosts": sorted(hosts), "elsewhere": os.getpid() != ME}

found = tickscope.scan(sys.argv[1], lambda day: listening(day), date=20240301, workers=2, progress=False)
assert os.environ == environment and __file__
print(found.to_json(orient="records", date_format="iso"))
"""


def test_a_script_without_a_main_guard_scans_on_spawned_processes_that_listen_on_loopback_only(store, tmp_path):
    (tmp_path / "script.py").write_text(_SCRIPT, encoding="utf-8")
    ran = subprocess.run(
        [sys.executable, "script.py", store], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (ran.returncode, ran.stderr) == (0, "started\n")
    lots = tickscope.scan(store, lambda day: day.trades["qty"].sum() // 100, date=20240301, workers=0)["value"]
    found = [(row["lots"], row["hosts"], row["elsewhere"]) for row in json.loads(ran.stdout)]
    assert found == [(count, ["127.0.0.1"], True) for count in lots]
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def _answers(port):
    """What one of the scan's own ports says to a caller without its certificate: to a web request, and to Dask."""
    web = http.client.HTTPConnection("127.0.0.1", port, timeout=20)
    try:
        web.request("GET", "/health")
        return f"web {web.getresponse().status}"
    except (OSError, http.client.HTTPException):
        pass
    finally:
        web.close()
    anonymous = ssl.create_default_context()
    anonymous.check_hostname, anonymous.verify_mode = False, ssl.CERT_NONE
    with socket.create_connection(("127.0.0.1", port), timeout=20) as plain:
        try:
            with anonymous.wrap_socket(plain) as encrypted:
                return "Dask's greeting" if encrypted.recv(1) else "closed"
        except ssl.SSLError as error:
            return error.reason


def test_no_port_of_a_default_scan_talks_to_a_caller_without_its_certificate(store, monkeypatch):
    def listening():
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {each.laddr.port for member in family for each in member.net_connections() if each.status == "LISTEN"}

    def run_after_knocking(*arguments):
        answers.extend(_answers(port) for port in listening() - before)
        return run(*arguments)

    before, answers, run = listening(), [], cluster.run
    monkeypatch.setattr(cluster, "run", run_after_knocking)
    assert len(tickscope.scan(store, lambda day: 1, symbol=1, workers=1)) == 2
    # The scheduler, the worker and its supervisor each want a certificate, and the two web servers have no pages.
    assert sorted(answers) == ["TLSV13_ALERT_CERTIFICATE_REQUIRED"] * 3 + ["web 404"] * 2
    assert listening() <= before


def test_a_venue_registered_here_rules_on_the_workers(client):
    tickscope.Venue("LUNCHES", "Asia/Hong_Kong", schedule={"09:30": "continuous", "12:00": "lunch"}).register()
    order = {"symbol": "ONE", "market": "LUNCHES", "type": 1, "side": "B", "price": 5, "volume": 1}
    rows = pd.DataFrame({**order, "ex_time": ["2024-03-01 10:00:00", "2024-03-01 12:10:00"], "order_id": [1, 2]})
    assert tickscope.scan(rows, lambda day: day.book("12:05").phase, client)["value"].tolist() == ["lunch"]


def test_workers_write_in_the_callers_language_and_units(store, client):
    def last_line(day):
        return repr(day.book("10:00")).splitlines()[-1]

    tickscope.configure(language="zh", units="lots")
    assert tickscope.scan(store, last_line, client, date=20240301)["value"].str.fullmatch("  最新价 .* 手").all()
    tickscope.configure(language="en", units="shares")
    assert tickscope.scan(store, last_line, client, date=20240301)["value"].str.fullmatch(r"  last .*\d").all()


def test_the_command_runs_on_a_named_scheduler(store, client, capsys):
    assert main(["scan", str(store), "health", "--symbol", "1", "--scheduler", client.scheduler.address]) == 0
    assert capsys.readouterr().out.count("'000001") == 2
