"""nbval kills its kernels, which then cannot remove their temporary folders. So those go in one that we remove."""

import os
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

SCRATCH = pytest.StashKey[str]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    config = item.config
    if SCRATCH not in config.stash:
        folder = TemporaryDirectory(ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        config.stash[SCRATCH] = folder.name
    with patch.dict(os.environ, TMPDIR=config.stash[SCRATCH]):
        return (yield)
