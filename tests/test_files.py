import os
import stat
from pathlib import Path

import pandas as pd
import pytest

from tickscope import files
from tickscope.views.results import Results

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_text_and_bytes_are_written_as_given(tmp_path):
    files.write_atomically(tmp_path / "a", "撤单\n")
    files.write_atomically(tmp_path / ("长" * 80), b"\x00\r\n")
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == ["撤单\n".encode(), b"\x00\r\n"]


@posix
@pytest.mark.parametrize("kept", [0o600, 0o664, 0o444])
def test_a_file_keeps_its_mode_and_its_link_and_the_draft_is_private(tmp_path, kept):
    target, link = tmp_path / "file", tmp_path / "link"
    target.write_text("old")
    target.chmod(kept)
    link.symlink_to(target)
    with files.replacing(link) as draft:
        assert mode(draft) == 0o600
        draft.write_text("new")
    assert (target.read_text(), mode(target), link.is_symlink()) == ("new", kept, True)


def test_a_folder_is_not_replaced_and_a_missing_one_is_named(tmp_path):
    with pytest.raises(FileExistsError, match="not an ordinary file"):
        files.write_atomically(tmp_path, "text")
    with pytest.raises(FileNotFoundError, match=r"no folder .*absent"):
        files.write_atomically(tmp_path / "absent" / "file", "text")


def test_a_file_that_another_program_has_open_is_waited_for(tmp_path, monkeypatch):
    target, replace, refusals = tmp_path / "case.yaml", Path.replace, [3]

    def as_on_windows(source, to):
        refusals[0] -= 1
        if refusals[0] >= 0:
            raise PermissionError(13, "Access is denied")
        return replace(source, to)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    files.write_atomically(target, "first")
    refusals[0] = 10**9
    monkeypatch.setattr(files, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(PermissionError, match=r"case\.yaml could not be replaced, and is unchanged"):
        files.write_atomically(target, "second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


@posix
@pytest.mark.parametrize("name", ["results.parquet", "results.csv"])
def test_results_are_saved_whole_or_not_at_all(tmp_path, name):
    import resource

    target = Results({"value": [1]}).save(tmp_path / name)
    target.chmod(0o600)
    before, limits = target.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    large = Results({"value": pd.RangeIndex(2_000_000) ** 2})[:: 1 if name.endswith("parquet") else 5]
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))  # a disk that fills up part of the way through
    try:
        with pytest.raises(OSError, match="too large"):
            large.save(target, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
    large[:5].save(target, overwrite=True)
    assert target.read_bytes() != before and mode(target) == 0o600
