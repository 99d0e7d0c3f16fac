import json
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from commands import nile
from gymnasium.utils.env_checker import check_env

from nile.basin.scenario import Scenario
from nile.dqn.networks import exported, initial_layers, q_values
from nile.dqn.settings import paper_settings
from nile.environments.catalogue import raw_hypervolume, true_front
from nile.environments.coupling import encode, form_for
from nile.environments.play import mean_returns, path_of
from nile.fronts.files import load_front, research_fronts
from nile.fronts.returns import evaluate_returns
from nile.policies.q_network import choose
from nile.search.checkpoint import load_checkpoint, save_checkpoint
from nile.training.deep_q import preference_report
from nile.training.request import Request
from nile.training.train import train, training_for

NARROW, WIDE, CAR = "nile/DeepSeaTreasure3-v0", "nile/DeepSeaTreasure5-v0", "nile/MountainCar-v0"
UP, DOWN, LEFT, RIGHT = range(4)


def points(front):
    return sorted(front.table().to_numpy().tolist())


@pytest.mark.filterwarnings("ignore:.*reward returned by", "ignore:.*are equal")
@pytest.mark.parametrize("name", [NARROW, WIDE, CAR, "nile/DeepSeaTreasure3Image-v0", "nile/EasternNileDiscrete-v0"])
def test_the_environments_pass_the_checker(name):
    env = gymnasium.make(name).unwrapped
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    assert env.step(1)[1] in env.reward_space


@pytest.mark.parametrize(("name", "volume"), [(NARROW, 494.5), (WIDE, 1251.67)])
def test_each_treasure_lies_where_the_true_front_says(name, volume):
    assert raw_hypervolume(name, true_front(name)) == pytest.approx(volume)
    env = gymnasium.make(name)
    for column, (treasure, time) in enumerate(true_front(name)):
        env.reset()
        steps = [env.step(move) for move in [UP, LEFT] + [RIGHT] * column + [DOWN] * int(-time - column)]
        assert list(sum(step[1] for step in steps)) == [treasure, time - 2]
        assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]


def test_the_car_pays_once_for_five_steps_and_stops_after_100():
    ours, theirs = gymnasium.make(CAR), gymnasium.make("mo-mountaincar-v0", disable_env_checker=True)
    ours.reset(seed=1), theirs.reset(seed=1)
    observation, reward, *_ = ours.step(2)
    np.testing.assert_array_equal(observation, [theirs.step(2)[0] for _ in range(5)][-1])
    assert list(reward) == [-1, 0, -1]
    assert [ours.step(1)[3] for _ in range(99)] == [False] * 98 + [True]


def test_choices_worked_out_by_hand():
    values = np.array([[1, -3], [26, -5], [100, -7], [30, -5]], float)
    preferences = np.array([[1, 0, 0], [1, 13, 0], [1, 63, 0], [1, 500, 0], [0, 0.01, 0.99], [0, 0.5, 0.5]])
    assert choose(preferences, np.broadcast_to(values, (6, 1, 4, 2)))[:, 0].tolist() == [0, 3, 2, 2, 0, 2]


@pytest.mark.parametrize("name", [CAR, "nile/DeepSeaTreasure3Image-v0"])
@pytest.mark.parametrize("dueling", [False, True])
def test_an_exported_network_acts_as_it_did_in_torch(name, dueling):
    form, random = form_for(name, "q", 16), np.random.default_rng(4)
    layers = [
        layer + np.float32(random.normal(0, 0.05, layer.shape)) for layer in initial_layers(form, 1, dueling, random)
    ]
    preference, scale = np.append(0, random.random(form.objectives))[None], random.uniform(1, 9, form.objectives)
    steps = path_of(form, exported(form, layers, preference, scale)[0], 0)
    inputs = torch.as_tensor(encode(form, np.array([step.observation for step in steps])), dtype=torch.float32)
    values = q_values(form, list(map(torch.from_numpy, layers)), inputs[None]).numpy() * scale
    assert choose(preference, values)[0].tolist() == [step.action for step in steps]


def test_thresholds_find_the_whole_front_and_weights_only_its_ends():
    whole = true_front(WIDE).tolist()
    front = train(WIDE, Request(algorithm="dqn-tlo", evaluations=15_000, dqn={"dueling": True}))
    assert points(front) == whole
    assert list(preference_report(front)["Thresholds"]) == ["met"] * 5
    assert front.curve[-1][2] == pytest.approx(1251.67)
    assert points(train(WIDE, Request(algorithm="dqn-linear"))) == [whole[0], whole[-1]]


def test_a_single_policy_with_the_papers_settings(tmp_path):
    assert (paper_settings(WIDE).steps, paper_settings(WIDE).discount) == (200_000, 0.9)
    arguments = "--algorithm", "dqn-tlo", "--paper", "--evaluations", 6000, "--dqn", "double=true", "--preference", 0
    nile("train", "--env", NARROW, *arguments, "--out", out := tmp_path / "one.json")
    settings = load_front(out).origin.settings
    assert (settings["descent"], settings["double"], settings["thresholds"]) == ("rmsprop", True, [[0]])
    assert len(load_front(out)) == 1


def test_a_setting_under_its_former_name_is_read_from_old_fronts_and_commands():
    old = Path(__file__).parent / "fixtures/front-q-v1.json"
    stored = json.loads(old.read_text("utf-8"))["origin"]["settings"]
    stored["longest_action_repeat"] = stored.pop("longest_whim")
    assert load_front(old).origin.settings == stored
    for name in ("dqn", "sea3-dqn-tlo"):
        assert "longest_action_repeat" in load_front(name).origin.settings
    request = Request(algorithm="dqn-tlo", dqn={"longest_whim": "3"})
    assert training_for(NARROW, request).settings.longest_action_repeat == 3


def test_a_resumed_dqn_equals_an_unbroken_one(tmp_path):
    request = Request(algorithm="dqn-tlo", evaluations=4800)
    first, second = (training_for("deep-sea-treasure-v0", request) for _ in range(2))
    search = first.run(first.start(), watch=lambda now: now.rounds == 2)
    save_checkpoint(search, tmp_path / "checkpoint")
    resumed = second.run(load_checkpoint(tmp_path / "checkpoint"))
    unbroken = first.run(search)
    assert resumed.memory["updates"] > 100
    np.testing.assert_array_equal(resumed.memory["layer0"], unbroken.memory["layer0"])


def test_dqn_on_the_river_reports_its_thresholds_and_replays(tmp_path):
    asked = "--preference", "50,1,50", "--preference", "0,0,0"
    result = nile(
        "train", "--algorithm", "dqn-tlo", "--evaluations", 15_000, *asked, "--out", out := tmp_path / "q.json"
    )
    assert list(preference_report(load_front(out))["Thresholds"]) == ["met", "not met"]
    assert "not met" in result.err
    assert "(maximised)" in result.err
    assert len(nile("replay", out, 0).table()) == 240
    assert len(json.loads(nile("compare", out, "dqn", "--json").out)) == 2


def test_automatic_thresholds_on_a_river_are_in_the_objectives_units(basin):
    training = training_for(Scenario.of(basin, count=2), Request(algorithm="dqn-tlo"))
    env = training.method.dqn.make_environment()
    # Over twenty years: BCM short, months low, BCM short, and TWh.
    returns = np.array([[-20.0, -24, -10, 300], [-60, -72, -2, 310]])
    np.testing.assert_allclose([env.objectives_of(each) for each in returns], [[1, 0.1, 0.5, 15], [3, 0.3, 0.1, 15.5]])
    # Each lies halfway to the next worse value, or else is half as bad again.
    thresholds = np.unique(training.preferences.current(returns), axis=0)
    np.testing.assert_allclose(thresholds, [[2, 0.2, 0.75], [4.5, 0.45, 0.3]])


@pytest.mark.parametrize("algorithm", ["compass", "mones", "emodps"])
def test_every_optimiser_trains_on_discrete_and_continuous_actions(algorithm, tmp_path):
    nile(
        "train", "--env", NARROW, "--algorithm", algorithm, "--evaluations", 1500, "--out", out := tmp_path / "sea.json"
    )
    table = nile("evaluate", out).table()
    assert sorted(table[["treasure", "time"]].to_numpy().tolist()) == true_front(NARROW).tolist()
    assert json.loads(nile("compare", out, "sea3-dqn-tlo", "--json").out)[0]["epsilon"] == 0
    assert nile("replay", out, 0).table()["time"].sum() == table["time"][0]
    front = train("water-reservoir-v0", Request(algorithm=algorithm, evaluations=64, futures=1, size=40))
    np.testing.assert_allclose(mean_returns(front.form, front.parameters, range(20), jobs=1), front.table(), atol=1e-6)
    assert front.values["flooding"].max() > -100  # releasing nothing floods by tens of thousands


@pytest.mark.parametrize("name", research_fronts())
def test_shipped_research_fronts_hold_their_true_returns(name):
    front = load_front(name)
    np.testing.assert_allclose(evaluate_returns(front, jobs=1).table(), front.table(), rtol=1e-3)


def test_the_shipped_car_reaches_the_goal():
    assert load_front("car-dqn-tlo").values["time"].max() > -40


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --env os:nothing-v0", "no environment"),
        ("train --env CartPole-v1", "not multi-objective"),
        ("train --env nile/DeepSeaTreasure3Image-v0", "must be a vector"),
        (f"train --env {NARROW} --algorithm rules", "only on a river"),
        (f"train --env {NARROW} --algorithm dqn-tlo --preference 1,2", "each of 1 thresholds"),
        ("train --algorithm dqn-linear --preference 1,2,x,4", "preferences"),
        ("train --algorithm dqn-tlo --dqn duelling=true", "duelling: unknown field"),
        ("train --algorithm dqn-tlo --dqn longest_whim=2 --dqn longest_action_repeat=3", "former name"),
        ("train --preference 1,2,3", "only for dqn"),
        ("compare mones sea3-mones", "different problems"),
        ("stress sea3-mones", "not made for a river"),
    ],
)
def test_bad_requests_are_explained(arguments, message):
    assert message in nile(*arguments.split(), ok=False).err


def test_without_torch_all_else_works_and_dqn_says_what_to_install():
    def run(*arguments):
        script = "import sys; sys.modules['torch'] = None; from nile.cli import main; main()"
        return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)

    for arguments in (("replay", "dqn", "0"), ("evaluate", "sea3-dqn-tlo"), ("train", "--evaluations", "100")):
        assert run(*arguments).returncode == 0
    assert 'pip install -e ".[dqn]"' in run("train", "--algorithm", "dqn-tlo").stderr
