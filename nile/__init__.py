"""Simulate, search and negotiate operating policies for the Eastern Nile's dams.

The functions take names, files or loaded objects. Bad input raises InputError, whose message names the cause:

>>> import nile
>>> try:
...     nile.replay("compass", 40, future=101)
... except nile.InputError as error:
...     print(error)
`future` 101: there are only 100
"""

from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

from nile.errors import InputError

__version__ = "0.3.0"
__all__ = [
    "InputError",
    "__version__",
    "bargain",
    "compare",
    "evaluate",
    "load_basin",
    "load_front",
    "load_scenario",
    "replay",
    "save_front",
    "stress",
    "train",
]

if TYPE_CHECKING:
    from nile.api.bargain import bargain
    from nile.api.fronts import compare, evaluate, replay
    from nile.api.river import load_basin, load_scenario
    from nile.api.stress import stress
    from nile.api.train import train
    from nile.fronts.files import load_front, save_front
else:
    # Each is imported when it is first used, because pandas and Numba are slow to load.
    _HOMES = {
        "bargain": "nile.api.bargain",
        "compare": "nile.api.fronts",
        "evaluate": "nile.api.fronts",
        "load_basin": "nile.api.river",
        "load_front": "nile.fronts.files",
        "load_scenario": "nile.api.river",
        "replay": "nile.api.fronts",
        "save_front": "nile.fronts.files",
        "stress": "nile.api.stress",
        "train": "nile.api.train",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'nile' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


# Gymnasium's passive checker expects scalar rewards, so MO-Gymnasium turns it off too.
gymnasium.register(
    "nile/EasternNile-v0",
    "nile.simulation.environment:NileEnv",
    vector_entry_point="nile.simulation.vector_environment:NileVectorEnv",
    disable_env_checker=True,
)
gymnasium.register(
    "nile/EasternNileDiscrete-v0", "nile.simulation.environment:DiscreteNileEnv", disable_env_checker=True
)
gymnasium.register(
    "nile/MountainCar-v0", "nile.environments.mountain_car:MountainCar", max_episode_steps=100, disable_env_checker=True
)
for _width in (3, 5):
    for _suffix, _observation in (("", "coordinates"), ("Image", "image")):
        gymnasium.register(
            f"nile/DeepSeaTreasure{_width}{_suffix}-v0",
            "nile.environments.deep_sea:DeepSeaTreasure",
            max_episode_steps=60,
            disable_env_checker=True,
            kwargs={"width": _width, "observation": _observation},
        )
