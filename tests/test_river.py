from pathlib import Path

import pytest
from river_checks import AFTER, CHECKS, drought, shortage_from_gerd_bcm, table


@pytest.mark.parametrize("check", [each for each in CHECKS if each.accepted], ids=lambda check: check.title)
def test_the_default_basin_gives_the_figures_that_engineers_know(check):
    lowest, highest = check.accepted
    assert lowest <= check.measure() <= highest


def test_the_one_check_that_fails_does_so_because_gerd_does_not_refill():
    def level_m(halved_below_m):
        """At the ends of the ten years after the drought."""
        return drought(halved_below_m=halved_below_m).series["GERD_level_m"][:, 131::12].mean()

    assert shortage_from_gerd_bcm(AFTER) < 0
    assert level_m(None) == pytest.approx(606, abs=1)
    assert level_m(610) == pytest.approx(624, abs=1)


def test_the_manuals_table_is_the_models():
    """`python tests/river_checks.py` prints it."""
    assert f"\n\n{table()}\n\n" in (Path(__file__).parent.parent / "docs" / "model.md").read_text(encoding="utf-8")
