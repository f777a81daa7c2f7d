"""Run the course under nbval as a learner does: in a folder of their own, and then on through every exercise."""

import os
from collections import defaultdict
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile, RunningKernel

from notebooks.refresh import answers


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Each exercise's answer is one more cell, which must run without an error."""
    report = yield
    if isinstance(collector, IPyNbFile):
        for number, cell in enumerate(answers(collector.nb), 1):
            place = {"name": f"Answer {number}", "cell_num": len(report.result)}
            report.result.append(IPyNbCell.from_parent(collector, cell=cell, options=defaultdict(bool), **place))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Each kernel works in a folder that we remove. Its temporary files go there too, since nbval kills it."""

    def start_in_scratch(name, cwd, **options):
        folder = TemporaryDirectory(ignore_cleanup_errors=True)
        item.config.add_cleanup(folder.cleanup)
        with patch.dict(os.environ, TMPDIR=folder.name):
            return RunningKernel(name, cwd=folder.name, **options)

    with patch("nbval.plugin.RunningKernel", start_in_scratch):
        return (yield)
