"""Setting up DQN, on a river or on an environment."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from nile.dqn.preferences import Preferences
from nile.dqn.settings import OURS, WEIGHTED_GRID_DISCOUNT, Settings, paper_settings, with_current_names
from nile.errors import InputError
from nile.fronts.front import Front
from nile.language import _
from nile.objective import Objective, signs
from nile.policies.form import Form
from nile.training.request import Request
from nile.units import Floats


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError(
            _("DQN needs PyTorch. In the project's folder, run: {command}", command='pip install -e ".[dqn]"')
        )


def settings_for(request: Request, form: Form) -> Settings:
    if "even_replay" in request.dqn and not (form.coupling and form.coupling.encoding == "cell"):
        raise InputError("DQN's even_replay would have no effect: it is for environments that are small grids")
    if request.paper:
        settings = paper_settings(form.coupling.environment if form.coupling else "")
    else:
        settings = OURS[form.coupling.encoding if form.coupling else "river"]
        if settings.discount == 1 and not request.has_thresholds:
            settings = settings.changed(discount=WEIGHTED_GRID_DISCOUNT)
    changes = with_current_names(request.dqn)
    if len(changes) < len(request.dqn):
        raise InputError("DQN's longest_whim is the former name of longest_action_repeat; give only one of them")
    return settings.changed(**changes, steps=request.evaluations or settings.steps)


def preferences_for(
    request: Request, objectives: Sequence[Objective], weights: Any, thresholds: Any, value_per_unit: Floats
) -> Preferences:
    """The request's own, or else the given defaults, or else automatic ones."""
    thresholded = request.has_thresholds
    given = request.preferences or (thresholds if thresholded else weights)
    if len({len(each) for each in given}) > 1:
        raise InputError("every preference needs the same number of values")
    return Preferences(thresholded, np.array(given, float) if given else None, -signs(objectives), value_per_unit)


def preference_report(front: Front) -> pd.DataFrame | None:
    """For a DQN front: each preference, the policy that serves it, what that achieves, and if thresholds were met."""
    settings: dict[str, Any] = front.origin.settings if front.origin else {}
    thresholded = "thresholds" in settings
    try:
        served = zip(settings.get("thresholds") or settings.get("weights") or (), settings.get("rows", ()), strict=True)
        lines = [_report_line(front, row, preference, thresholded) for preference, row in served]
    except (TypeError, ValueError, LookupError):  # the settings of a file from elsewhere can hold anything
        return None
    return pd.DataFrame(lines).drop_duplicates().set_index(_("Policy")) if lines else None


def _report_line(front: Front, row: int, preference: Sequence[float], thresholded: bool) -> dict[str, str]:
    cells, met = {_("Policy"): front.policies[row]}, True
    for index, objective in enumerate(front.objectives):
        value = front.values[objective.name][row]
        if not thresholded:
            asked = _("weight {number}", number=f"{preference[index]:.3g}")
        elif index < len(preference):
            asked = f"{objective.worst_allowed} {preference[index]:.4g}"
            met &= bool(value <= preference[index] if objective.lower_is_better else value >= preference[index])
        else:
            asked = _("minimised") if objective.lower_is_better else _("maximised")
        cells[objective.label] = f"{objective.written(value)} ({asked})"
    if thresholded:
        cells[_("Thresholds")] = _("met") if met else _("not met")
    return cells
