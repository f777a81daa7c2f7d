from importlib.util import find_spec

import pytest

from tests.conftest import lacking


@pytest.fixture(scope="session")
def browser(chromium):
    if not find_spec("playwright"):
        lacking("Playwright is not installed")
    from tests.browser.lab import chromium_browser

    with chromium_browser(chromium) as browser:
        yield browser


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    from tests.browser.lab import Lab

    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="session")
def shared_notebook(lab, browser):
    with lab.notebook(browser) as notebook:
        notebook.python("import ipywidgets, tickscope\nfrom tests.views import days\nday = tickscope.sample()")
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    """A notebook in real JupyterLab, with `tickscope`, and its sample as `day`. An error in the page fails the test."""
    shared_notebook.errors.clear()
    yield shared_notebook
    assert shared_notebook.errors == []
