"""Simulate, search and negotiate operating policies for the Eastern Nile's dams."""

import gymnasium

# Gymnasium's passive checker expects scalar rewards, so MO-Gymnasium turns it off too.
gymnasium.register("nile/EasternNile-v0", "nile.simulation.environment:NileEnv", disable_env_checker=True)
