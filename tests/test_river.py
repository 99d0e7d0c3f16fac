import pytest
from river_checks import CHECKS


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.title)
def test_the_default_basin_gives_the_figures_that_engineers_know(check):
    assert check.lowest <= check.measure() <= check.highest
