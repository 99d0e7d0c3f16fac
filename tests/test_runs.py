"""Checkpoints, aimed searches and clusters."""

import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from commands import nile
from distributed import LocalCluster, SchedulerPlugin
from rivers import STRAW_MAN, few_of, two_party_basin
from waiting import wait_until

from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.deals import deals_in
from nile.decisions.limits import within
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.parallel import cluster
from nile.search.checkpoint import load_checkpoint, save_checkpoint
from nile.training.algorithms import ALGORITHMS, PolicySearch
from nile.training.request import Request
from nile.training.river import RiverTraining
from nile.training.runs import Run
from nile.training.train import train
from nile.workshop.files import import_workshop
from nile.workshop.search import aim_search
from nile.workshop.seat import Seat


def assert_resumes(scenario, request, stops, path):
    """Returns what the optimiser remembered at each stop."""
    search, memories = RiverTraining(scenario, request).start(), []
    for stop in (*stops, request.evaluations):
        training = RiverTraining(scenario, request)
        training.run(search, lambda now, stop=stop: now.evaluations >= stop)
        save_checkpoint(search, path)
        search = load_checkpoint(path)
        memories.append(set(search.memory))
    resumed, unbroken = training.finish(search, "front"), train(scenario, request)
    assert resumed.identity == unbroken.identity
    assert [point[::2] for point in resumed.curve] == [point[::2] for point in unbroken.curve]
    return memories


@pytest.mark.parametrize("algorithm", [name for name, each in ALGORITHMS.items() if isinstance(each, PolicySearch)])
def test_a_resumed_search_equals_an_unbroken_one(algorithm, tmp_path):
    *stops, budget = (1, 5000, 10_000, 12_000) if algorithm == "emodps" else (1, 1000, 2000)  # it restarts at 10,000
    request = Request(algorithm=algorithm, evaluations=budget)
    assert_resumes(load_scenario("sari-2022"), request, stops, tmp_path / "checkpoint")


def test_a_resumed_search_meets_the_same_fresh_futures(basin, tmp_path):
    scenario = Scenario.of(basin.changed(horizon_months=60), count=4)
    assert "recent" in assert_resumes(scenario, Request(evaluations=1000), (1, 500), tmp_path / "checkpoint")[-1]


def test_a_search_for_deals_resumes_both_before_and_after_it_turns_to_breeding(tmp_path):
    request = Request(deals=True, baseline=STRAW_MAN, evaluations=4000, size=10)
    memories = assert_resumes(Scenario.of(two_party_basin()), request, (1, 1500, 3800), tmp_path / "checkpoint")
    assert ["mean" in each for each in memories] == [True, True, False, False]


@pytest.mark.parametrize("shows_finds", [True, False])
def test_an_aimed_search_reports_finds_within_its_limits_only_if_asked(shows_finds, basin):
    request, found = Request(limits={"ethiopia_energy_twh": (14, None)}, evaluations=300, futures=4, size=3), []
    run = Run.create("aimed", Scenario.of(basin), request, shows_finds=shows_finds)
    run.execute(watch=lambda status: found.extend(status.finds.get("ethiopia_energy_twh", [])))
    assert bool(found) == shows_finds
    assert all(value >= 14 for value in found)


def test_a_workshops_search_never_reports_finds():
    seat = Seat(import_workshop((Path(__file__).parent / "fixtures/workshop-v1.sqlite").read_bytes(), "old.sqlite"))
    run, finds = aim_search(seat, [few_of("compass")], load_scenario(), evaluations=100), []
    assert run.order().request.limits
    run.execute(watch=lambda status: finds.append(status.finds))
    assert finds == [{}] * len(finds) != []


def test_the_finds_of_a_search_for_deals_are_deals(basin):
    scenario = Scenario.of(basin, count=4)
    training = RiverTraining(scenario, Request(algorithm="rules", deals=True, evaluations=1500))
    alone, finds = evaluate(load_front("no-agreement"), scenario).table().iloc[0], []
    training.run(training.start(), watch=lambda now: finds.append(training.finds(now)))
    found = pd.concat([pd.DataFrame(each) for each in finds if any(each.values())], ignore_index=True)
    assert len(deals_in(found, alone, basin)) == len(found)


@pytest.mark.parametrize("name", ["compass", "rules"])
def test_a_kept_start_stays_whole_and_no_policy_comes_twice(name, basin):
    start, request = few_of(name), Request(keep_start=True, evaluations=64, futures=2)
    front = train(Scenario.of(basin, count=2), request, start=start)
    kept = evaluate(start, Scenario.of(basin, count=2)).table()
    np.testing.assert_allclose(front.table()[: len(start)], kept)
    assert len(np.unique(front.parameters, axis=0)) == len(front) > len(start)


def test_a_killed_training_resumes_to_the_same_front(nile_home):
    process = subprocess.Popen([sys.executable, "-m", "nile", "train", "--evaluations", "10000", "--jobs", "1"])
    try:
        wait_until((nile_home / "runs/compass1/checkpoint.npz").exists)
        with pytest.raises(InputError, match="still running"):
            Run.named("compass1").discard()
    finally:
        process.kill()
        process.wait()
    nile("train", "--resume", "compass1")
    assert load_front("compass1").identity == train(load_scenario(), Request(evaluations=10_000)).identity
    assert not Run.all()


def test_a_cancelled_training_keeps_its_front_and_its_checkpoint():
    scenario, request = load_scenario("sari-2022"), Request(evaluations=3000)
    run = Run.create("mine", scenario, request)
    run.execute(watch=lambda status: run.cancel() if status.stage == "searching" else None)
    assert run.status().stage == "cancelled"
    assert load_front("mine").curve[-1][0] < 3000
    run.launch()
    wait_until(lambda: not run.folder.exists())
    assert load_front("mine").identity == train(scenario, request).identity


def test_two_trainings_run_at_once_but_not_under_one_name():
    runs = [Run.create(name, load_scenario("sari-2022"), Request(evaluations=500)) for name in ("one", "two")]
    with pytest.raises(InputError, match="exists already"):
        Run.create("one", load_scenario(), Request())
    for run in runs:
        run.launch()
    wait_until(lambda: not Run.all())
    assert load_front("one").identity == load_front("two").identity


def test_an_aimed_search_reaches_limits_that_no_loaded_policy_meets():
    table = load_front("mones").table()
    most_bcm, least_twh = 2 * table["egypt_deficit_bcm"].max(), table["ethiopia_energy_twh"].max() + 0.005
    limits = {"egypt_deficit_bcm": (None, most_bcm), "ethiopia_energy_twh": (least_twh, None)}
    assert within(table, limits).empty
    said = nile(
        *("train", "--start", "mones", "--evaluations", 4000, "--futures", 16, "--size", 30),
        *("--at-most", f"egypt_deficit_bcm={most_bcm}", f"--at-least=ethiopia_energy_twh={least_twh}"),
    ).err
    found = load_front("compass1")
    assert len(within(found.table(), limits)) > 10
    assert "First find: " in said
    assert not any(f"={end}" in found.origin.model_dump_json() for end in (most_bcm, least_twh))
    assert "--at-most …" in found.origin.command


def test_a_cluster_gives_the_same_front_though_a_worker_is_killed(basin):
    scenario, request = Scenario.of(basin, count=8), Request(algorithm="emodps", evaluations=800, futures=64, size=20)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "silence_logs": 50}
    with LocalCluster(n_workers=2, **options) as local:
        victim, killed = local.workers[0].process.process, []

        class Killer(SchedulerPlugin):
            """Strikes just as the first worker is given a task, some rounds into the search."""

            def transition(self, key, start, finish, *_, **__):
                given = finish == "processing" and local.scheduler.tasks[key].processing_on.name == 0
                if given and not killed and len(local.scheduler.transition_log) > 30:
                    killed.append(victim.pid)
                    psutil.Process(victim.pid).kill()

        local.scheduler.add_plugin(Killer())
        with cluster(local.scheduler_address):
            remote = train(scenario, request)
        assert killed
        local.wait_for_workers(2)
        table = nile("evaluate", "emodps", "--basin", "sari-2022", "--scheduler", local.scheduler_address).table()
        with local.get_client() as client:
            older = lambda: setattr(importlib.import_module("nile.compiled"), "SOURCE_DIGEST", "older")  # noqa: E731
            client.run(older, workers=list(client.nthreads())[:1])
        assert "same version" in nile("evaluate", "emodps", "--scheduler", local.scheduler_address, ok=False).err
    assert remote.identity == train(scenario, request, jobs=1).identity
    np.testing.assert_array_equal(table, nile("evaluate", "emodps", "--basin", "sari-2022").table())
