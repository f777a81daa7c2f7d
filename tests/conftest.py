import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tickscope
from tickscope import language
from tickscope.markets import venue

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def lacking(reason):
    """A user may lack the browser or the real data; CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("TICKSCOPE_REAL_DATA")
    if not folder or not Path(folder).is_dir():
        lacking("TICKSCOPE_REAL_DATA does not name a folder of real market data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def chromium():
    names = (os.environ.get("TICKSCOPE_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None) or lacking("no Chromium on PATH or in TICKSCOPE_BROWSER")


@pytest.fixture(scope="session")
def moutai(real_data):
    """600519 on 2023-02-01: orders, trades, snapshots and queues."""
    return tickscope.load(real_data / "datayes-sse" / "20230201")


@pytest.fixture(autouse=True)
def venues_as_shipped(monkeypatch):
    """A venue that one test registers is gone for the next."""
    monkeypatch.setattr(venue, "_REGISTERED", dict(venue._REGISTERED))


@pytest.fixture(autouse=True)
def nothing_configured(monkeypatch):
    """Each test starts in English and shares, whatever an earlier one or the developer's shell chose."""
    monkeypatch.setattr(language, "_configured", {})
    for variable in ("TICKSCOPE_LANGUAGE", "TICKSCOPE_UNITS"):
        monkeypatch.delenv(variable, raising=False)
