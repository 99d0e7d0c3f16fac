"""Simulate, search and negotiate operating policies for the Eastern Nile's dams."""

import gymnasium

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
