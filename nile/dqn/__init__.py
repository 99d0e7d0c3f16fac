"""Multi-objective deep Q-learning, after Nguyen (2018). Only `learner` and `networks` import torch."""
