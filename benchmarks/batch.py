"""python batch.py BASIN FRONT...: each front's seconds per episode on one core, as JSON. Nile 0.2.0 runs it too."""

import json
import sys
from functools import partial

import numpy as np
from measure import median_s

from nile.basin.scenario import load_scenario
from nile.fronts.files import load_front
from nile.simulation.rollout import Simulator

EPISODES = 4000

scenario, seconds = load_scenario(sys.argv[1]), []
for front in map(load_front, sys.argv[2:]):
    parameters = np.resize(front.parameters, (EPISODES // len(scenario.futures), front.parameters.shape[1]))
    run = partial(Simulator(scenario.basin, front.form).run, parameters, scenario.futures, jobs=1)
    seconds.append(median_s(run, 5) / EPISODES)
print(json.dumps(seconds))
