"""The experiment of Kontak (2024), run again."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from nile.basin.scenario import Scenario, load_scenario
from nile.charts.parallel import parallel_chart
from nile.charts.series import convergence_chart, level_chart
from nile.charts.style import COLOURS
from nile.decisions.picks import best_for, compromise_by_rank, compromise_by_value
from nile.fronts.comparison import quality_table
from nile.fronts.evaluation import replay_policy
from nile.fronts.front import Front, Progress
from nile.objective import Objective
from nile.parallel import ALL_CORES
from nile.reports.page import render
from nile.training.request import Request
from nile.training.train import train

SEEDS = (42, 1410, 2137)
_THESIS, _SARI = "kontak-2024", "sari-2022"
_SEARCHES = {
    "MONES": ("mones-thesis", "thesis-network", 270 * 128),
    "MONES, scaled": ("mones", "scaled-thesis-network", 270 * 128),
    "EMODPS": ("emodps", "published-rbf", 50_000),
}
_TABLE_3 = {"MONES": ("3.852", "0.0", "0.0", "3.852"), "EMODPS": ("3.499", "0.0", "0.0", "15.125")}
_TABLE_4 = {"MONES": ("18", "0.32", "1.0", "0.84"), "EMODPS": ("222", "2.03", "0.005", "0.00002")}


@dataclass(frozen=True)
class Reproduction:
    scenarios: dict[str, Scenario]
    fronts: dict[tuple[str, str], list[Front]]
    """By basin and search, one for each seed."""

    def best(self, basin: str, search: str) -> Front:
        """Of the seeds, by hypervolume."""
        return max(self.fronts[basin, search], key=_final_hypervolume)

    def as_published(self) -> dict[str, Front]:
        """Each algorithm's best front, on the river that the thesis gave it."""
        return {"MONES": self.best(_THESIS, "MONES"), "EMODPS": self.best(_SARI, "EMODPS")}

    def page(self) -> str:
        published = self.as_published()
        same_river = {basin: {search: self.best(basin, search) for search in _SEARCHES} for basin in self.scenarios}
        recorded = self.scenarios[_SARI].record is not None
        return render(
            "thesis.html",
            title="MONES and EMODPS on the Nile, reproduced",
            seeds=SEEDS,
            inflows="It ran on the published inflow files."
            if recorded
            else "The published inflow files were not given, so it ran on each basin's monthly means.",
            best_values=_beside(_TABLE_3, best_values(published)),
            indicators=_beside(_TABLE_4, indicators(published)),
            figures=self._figures(),
            same_river={basin: (best_values(fronts), indicators(fronts)) for basin, fronts in same_river.items()},
        )

    def _figures(self) -> list[tuple[str, go.Figure]]:
        mones, emodps = self.as_published().values()
        axes, theirs = mones.objectives, emodps.table()
        picks = {
            "EMODPS, best for Ethiopia": best_for(theirs, axes, "Ethiopia"),
            "EMODPS, compromise by rank": compromise_by_rank(theirs, axes),
            "EMODPS, compromise by value": compromise_by_value(theirs, axes),
        }
        lines = pd.concat([mones.table(), theirs.loc[list(dict.fromkeys(picks.values()))]])
        picks["MONES, compromise by value"] = compromise_by_value(mones.table(), axes)
        curves = {f"Seed {seed}": front.curve for seed, front in zip(SEEDS, self.fronts[_THESIS, "MONES"], strict=True)}
        figures = [
            (
                "Figure 3. MONES's hypervolume during training, on the fixed scale.",
                convergence_chart(curves, dict(zip(curves, COLOURS, strict=False))),
            ),
            ("Figure 4. The MONES front in grey, with chosen policies.", parallel_chart(lines, axes, picks)),
        ]
        for number, title, front, basin in ((5, "MONES", mones, _THESIS), (6, "EMODPS", emodps, _SARI)):
            policy, scenario = best_for(front.table(), axes, "Ethiopia"), self.scenarios[basin]
            levels = level_chart({policy: replay_policy(front, policy, scenario)}, 0, scenario.basin.dams[0])
            figures.append((f"Figure {number}. GERD under the {title} policy with most energy, on {basin}.", levels))
        return figures


def reproduce(
    published: Path | None = None, jobs: int = ALL_CORES, progress: Progress = lambda share: None, effort: float = 1
) -> Reproduction:
    """`published` holds kontak-2024/inflows.csv and sari-2022/inflows.csv. `effort` scales the budgets."""
    scenarios = {name: load_scenario(name, published and published / name / "inflows.csv") for name in (_SARI, _THESIS)}
    fronts: dict[tuple[str, str], list[Front]] = {}
    runs = list(product(scenarios, _SEARCHES, SEEDS))
    for done, (basin, search, seed) in enumerate(runs, 1):
        algorithm, policy, evaluations = _SEARCHES[search]
        request = Request(
            algorithm=algorithm, policy=policy, evaluations=round(evaluations * effort), seed=seed, size=1000
        )
        fronts.setdefault((basin, search), []).append(train(scenarios[basin], request, algorithm, jobs=jobs))
        progress(done / len(runs))
    return Reproduction(scenarios, fronts)


def _final_hypervolume(front: Front) -> float:
    _evaluations, _seconds, hypervolume = front.curve[-1]
    return hypervolume


def best_values(fronts: Mapping[str, Front]) -> pd.DataFrame:
    """As the thesis's table 3: by objective and front."""

    def best(front: Front, objective: Objective) -> str:
        values = front.values[objective.name]
        return f"{min(values) if objective.lower_is_better else max(values):.3f}"

    return pd.DataFrame(
        {title: {each.label: best(front, each) for each in front.objectives} for title, front in fronts.items()}
    )


def indicators(fronts: Mapping[str, Front]) -> pd.DataFrame:
    """As the thesis's table 4: the quality of each front."""
    objectives = next(iter(fronts.values())).objectives
    table = quality_table({title: front.costs(objectives) for title, front in fronts.items()}, objectives)
    written = table.map("{:.3f}".format).assign(size=table["size"].astype(str))
    return written.T.set_axis(["Non-dominated policies", "Hypervolume ↑", "Additive ε ↓", "IGD+ ↓"])


def _beside(thesis: Mapping[str, tuple[str, ...]], ours: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, object] = {}
    for title, values in thesis.items():
        columns |= {f"{title}, thesis": values, f"{title}, ours": ours[title]}
    return pd.DataFrame(columns)
