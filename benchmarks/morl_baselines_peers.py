"""A check that morl-baselines' CAPQL trains on our river, unchanged. Needs morl-baselines==1.3.0.

python benchmarks/morl_baselines_peers.py
"""

import mo_gymnasium
import numpy as np
from morl_baselines.multi_policy.capql.capql import CAPQL

import nile  # noqa: F401  # registers the environments

RIVER = "nile/EasternNile-v0"

agent = CAPQL(mo_gymnasium.make(RIVER), log=False, seed=0, device="cpu")
agent.train(total_timesteps=2000, eval_env=mo_gymnasium.make(RIVER), ref_point=np.full(4, -1000.0), checkpoints=False)
returns = agent.policy_eval(mo_gymnasium.make(RIVER), num_episodes=1, weights=np.full(4, 0.25))[2]
print(f"CAPQL trained for {agent.global_step:,} steps on {RIVER}; an episode returns {returns.round(1)}")
