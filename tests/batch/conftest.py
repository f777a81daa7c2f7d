import pytest

import tickscope
from tests.batch.markets import small_market


@pytest.fixture(scope="session")
def market(tmp_path_factory):
    """Four symbols on two dates, as DataYes ships them. Tests leave it as it is."""
    folder = tmp_path_factory.mktemp("market")
    for date in ("20240301", "20240304"):
        small_market(folder / date)
    return folder


@pytest.fixture(scope="session")
def store(market, tmp_path_factory):
    path = tmp_path_factory.mktemp("stores") / "store"
    tickscope.convert(market, path)
    return path
