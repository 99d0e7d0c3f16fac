import copy

import gymnasium
import mo_gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from mo_gymnasium.wrappers import MORecordEpisodeStatistics, vector
from mo_gymnasium.wrappers.vector import MOSyncVectorEnv
from rivers import random_policies

from nile.basin.scenario import Scenario
from nile.errors import InputError
from nile.policies.wirings import published_rbf_form
from nile.simulation.replay import replay
from nile.simulation.rollout import Simulator


@pytest.fixture
def env():
    return gymnasium.make("nile/EasternNile-v0")


@pytest.mark.filterwarnings("ignore:.*reward returned by")
@pytest.mark.parametrize("name", ["eastern-nile", "sari-2022", "kontak-2024", "practice-river"])
def test_it_passes_the_checker_and_stays_in_its_spaces(name):
    env = gymnasium.make("nile/EasternNile-v0", basin=name).unwrapped
    check_env(env, skip_render_check=True)
    for share in (0, 0.15, 1):
        env.reset(seed=1)
        for _ in range(240):
            observation, reward, *_ = env.step(np.full(env.action_space.shape, share))
            assert observation in env.observation_space
            assert reward in env.reward_space


@pytest.mark.parametrize(
    "options", [{}, {"without": ["GERD"]}, {"basin": "practice-river"}], ids=["default", "without", "practice"]
)
def test_stepping_gives_what_the_batch_gives(options):
    env = gymnasium.make("nile/EasternNile-v0", **options)
    basin = env.unwrapped.basin
    form, dams = published_rbf_form(basin), basin.operated_dams
    biases, shapes = form.outputs, 2 * form.inputs
    parameters = random_policies(form, 1, seed=3)
    observation, _ = env.reset(seed=5)
    future = env.unwrapped.future
    series = replay(form, parameters[0], Scenario(basin, future)).series
    functions, total, ends = parameters[0, biases:].reshape(10, -1), np.zeros(4), []
    for month in range(240):
        action = [series[f"{dam.name}_request_m3s"][0, month] / dam.largest_request_m3s for dam in dams]
        distances = (observation - functions[:, 0:shapes:2]) ** 2 / np.maximum(functions[:, 1:shapes:2] ** 2, 1e-6)
        by_formula = np.clip(parameters[0, :biases] + np.exp(-distances.sum(axis=1)) @ functions[:, shapes:], 0, 1)
        assert action == pytest.approx(by_formula, abs=1e-5)
        observation, reward, terminated, truncated, _ = env.step(action)
        total += reward
        ends.append(terminated or truncated)
    assert ends == [False] * 239 + [True]
    expected = Simulator(basin, form).run(parameters, future).means()[0]
    np.testing.assert_allclose(env.unwrapped.objectives_of(total), expected, rtol=1e-10)


def test_the_discrete_actions_follow_the_basins_parties():
    env = gymnasium.make("nile/EasternNileDiscrete-v0", basin="practice-river")
    assert env.action_space.n == 4 * 4 * 2
    env.reset(seed=0)
    _, reward, *_ = env.step(0)
    assert env.unwrapped.read("Crown", "release_m3s") == pytest.approx(0.5 * 3320 / 12)
    assert reward[0] == pytest.approx(env.unwrapped.read("Crown", "power_mw") * 744e-6)


def test_each_reset_starts_afresh_on_a_new_future(env):
    first, _ = env.reset(seed=1)
    flows = env.unwrapped.future.flows_m3s
    env.step([0.5] * 4)
    np.testing.assert_array_equal(env.reset()[0], first)
    assert not np.array_equal(env.unwrapped.future.flows_m3s, flows)
    env.reset(seed=1)
    np.testing.assert_array_equal(env.unwrapped.future.flows_m3s, flows)


def test_a_copy_carries_on_like_its_original(env):
    env.reset(seed=1)
    env.step([0.3] * 4)
    twin = copy.deepcopy(env)
    np.testing.assert_array_equal(twin.step([0.1] * 4)[0], env.step([0.1] * 4)[0])


@pytest.mark.parametrize(
    ("action", "message"),
    [([0, np.nan, 0, 0], "finite"), ([0, 0, 0, -np.inf], "finite"), ([0, 0, 0], "shape"), ([[0] * 4], "shape")],
)
def test_a_bad_action_is_refused(env, action, message):
    env.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        env.step(action)


def test_a_step_after_the_end_is_refused(env):
    env.reset(seed=0)
    for _ in range(240):
        env.step([0.1] * 4)
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset"):
        env.step([0.1] * 4)


def test_mo_gymnasiums_wrappers_take_it():
    envs = MOSyncVectorEnv([lambda: MORecordEpisodeStatistics(mo_gymnasium.make("nile/EasternNile-v0"))] * 2)
    envs.reset(seed=0)
    steps = [envs.step(np.full((2, 4), 0.15)) for _ in range(240)]
    assert steps[-1][3].all()
    np.testing.assert_allclose(steps[-1][4]["episode"]["r"], sum(step[1] for step in steps), rtol=1e-4)


@pytest.mark.parametrize("options", [{}, {"basin": "practice-river"}, {"basin": "sari-2022"}])
def test_each_copy_of_a_batch_is_the_single_environment_and_all_start_again_by_themselves(options):
    envs = gymnasium.make_vec("nile/EasternNile-v0", 35, **options)
    envs.action_space.seed(0)
    first = envs.reset(seed=1)[0]
    futures, actions = envs.futures, [0.4 * envs.action_space.sample() for _ in range(envs.months)]
    steps = [envs.step(action) for action in actions]
    assert [bool(step[3].all()) for step in steps] == [False] * (envs.months - 1) + [True]
    dam = envs.basin.dams[0].name
    for copy_number in (0, 34):
        env = gymnasium.make("nile/EasternNile-v0", inflows=futures.subset(copy_number, copy_number + 1), **options)
        assert env.reset()[0].tolist() == first[copy_number].tolist()
        for action, (observations, rewards, *_rest) in zip(actions, steps, strict=True):
            observation, reward, *_rest = env.step(action[copy_number])
            assert (observation == observations[copy_number]).all()
            assert (reward == rewards[copy_number]).all()
        assert env.unwrapped.read(dam, "level_m") == envs.read(dam, "level_m")[copy_number]

    observations, rewards, terminated, truncated, _info = envs.step(actions[0])
    assert observations in envs.observation_space
    assert (observations == first).all()
    assert not (rewards.any() or terminated.any() or truncated.any())
    assert (envs.futures.fingerprint != futures.fingerprint) == envs.basin.varies
    envs.reset(seed=1)
    assert (envs.step(actions[0])[1] == steps[0][1]).all()


def test_a_batch_works_under_mo_gymnasiums_statistics_and_refuses_what_it_cannot_do():
    envs = vector.MORecordEpisodeStatistics(gymnasium.make_vec("nile/EasternNile-v0", 3))
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros((3, 4)))
    envs.reset(seed=0)
    for bad in (np.zeros(4), np.full((3, 4), np.nan)):
        with pytest.raises(ValueError, match="must"):
            envs.step(bad)
    steps = [envs.step(np.full((3, 4), 0.2)) for _ in range(240)]
    assert steps[-1][4]["episode"]["r"] == pytest.approx(sum(step[1] for step in steps), rel=1e-4)
    with pytest.raises(InputError, match="all reset together"):
        envs.unwrapped.reset(options={"reset_mask": np.array([True, False, True])})
