"""What --out writes, and what it never writes over."""

import gzip
import io
import os
import shutil
import stat

import pandas as pd
import pytest
from commands import nile

from nile.basin.files import shipped_basins
from nile.fronts.files import shipped_fronts
from nile.fronts.rules import preset_rules

posix_only = pytest.mark.skipif(os.name != "posix", reason="modes and links")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("values.xlsx", lambda content: pd.read_excel(io.BytesIO(content))),
        ("values.csv.gz", lambda content: pd.read_csv(io.BytesIO(gzip.decompress(content)))),
        ("values.tsv", lambda content: pd.read_csv(io.BytesIO(content), sep="\t")),
    ],
)
def test_a_table_has_the_format_that_its_name_says(tmp_path, name, read):
    nile("evaluate", "mones", "--out", tmp_path / name)
    pd.testing.assert_frame_equal(read((tmp_path / name).read_bytes()), nile("evaluate", "mones").table(), False)


def test_a_format_that_cannot_be_written_is_refused(tmp_path):
    assert "values.parquet" in nile("evaluate", "mones", "--out", tmp_path / "values.parquet", ok=False).err
    assert not (tmp_path / "values.parquet").exists()


@posix_only
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (target := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(target)
    nile("evaluate", "mones", "--out", link)
    assert link.is_symlink()
    assert target.read_text().startswith("policy,")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.parametrize("command", ["evaluate mones", "replay mones 0", "stress mones", "reproduce"])
@pytest.mark.parametrize(
    "document", [shipped_fronts()["emodps"], shipped_basins()["sari-2022"], preset_rules()["release-37bcm"]]
)
def test_no_result_replaces_a_front_a_basin_or_a_rule(tmp_path, command, document):
    for name in (document.name, "renamed"):
        mine = shutil.copy(document, tmp_path / name)
        assert name in nile(*command.split(), "--out", mine, ok=False).err
        assert mine.read_bytes() == document.read_bytes()


def test_an_unwritable_place_is_found_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    result = nile("stress", "mones", "--futures", 20_000, "--out", tmp_path / "file" / "table.csv", ok=False)
    assert result.err.startswith(f"Error: {tmp_path / 'file' / 'table.csv'}: cannot be written")
