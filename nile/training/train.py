"""Training, in one call."""

from nile.basin.scenario import Scenario
from nile.errors import InputError
from nile.fronts.front import Front
from nile.parallel import ALL_CORES
from nile.search.loop import Optimiser, Watch
from nile.training.base import Training
from nile.training.deep_q import require_torch
from nile.training.environment import EnvironmentTraining
from nile.training.request import Request
from nile.training.river import RiverTraining


def training_for(
    where: Scenario | str,
    request: Request,
    start: Front | None = None,
    jobs: int = ALL_CORES,
    optimiser: Optimiser | None = None,
) -> Training:
    """Refuses what cannot be trained, before any river is simulated. `where` is a scenario or an environment's id."""
    if request.is_dqn:
        require_torch()
    if not isinstance(where, str):
        return RiverTraining(where, request, start, jobs, optimiser)
    if start is not None or request.is_aimed:
        raise InputError("limits, deals and starting fronts are for rivers, not for environments")
    return EnvironmentTraining(where, request, jobs, optimiser)


def train(
    where: Scenario | str,
    request: Request,
    name: str = "front",
    start: Front | None = None,
    jobs: int = ALL_CORES,
    optimiser: Optimiser | None = None,
    watch: Watch = lambda search: False,
) -> Front:
    """Train in this process, with no checkpoints. `optimiser` replaces the algorithm's own, and keeps its form."""
    training = training_for(where, request, start, jobs, optimiser)
    return training.finish(training.run(training.start(), watch), name)
