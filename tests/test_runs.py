"""Checkpoints, aimed searches and clusters."""

import importlib
import subprocess
import sys

import numpy as np
import psutil
import pytest
from commands import nile
from distributed import LocalCluster, SchedulerPlugin
from waiting import wait_until

from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.picks import within
from nile.errors import InputError
from nile.fronts.files import load_front
from nile.parallel import cluster
from nile.search.checkpoint import load_checkpoint, save_checkpoint
from nile.search.loop import optimise
from nile.training.algorithms import ALGORITHMS
from nile.training.request import Request
from nile.training.river import RiverTraining
from nile.training.runs import Run
from nile.training.train import train


@pytest.mark.parametrize("algorithm", [name for name, each in ALGORITHMS.items() if each.optimiser])
def test_a_resumed_search_equals_an_unbroken_one(algorithm, tmp_path):
    scenario, request = load_scenario("sari-2022"), Request(algorithm=algorithm, evaluations=12_000)
    training = RiverTraining(scenario, request)
    search = training.start()
    for stop in (1, 5000, 10_000, 12_000):  # EMODPS restarts at 10,000
        training = RiverTraining(scenario, request)
        optimise(training.problem, training.optimiser, search, 12_000, watch=lambda now: now.evaluations >= stop)  # noqa: B023
        save_checkpoint(search, tmp_path / "checkpoint")
        search = load_checkpoint(tmp_path / "checkpoint")
    resumed, unbroken = training.finish(search, "front"), train(scenario, request)
    assert resumed.identity == unbroken.identity
    assert [point[::2] for point in resumed.curve] == [point[::2] for point in unbroken.curve]


def test_a_killed_training_resumes_to_the_same_front(nile_home):
    process = subprocess.Popen([sys.executable, "-m", "nile", "train", "--evaluations", "20000", "--jobs", "1"])
    try:
        wait_until((nile_home / "runs/compass1/checkpoint.npz").exists)
        with pytest.raises(InputError, match="still running"):
            Run.named("compass1").discard()
    finally:
        process.kill()
        process.wait()
    nile("train", "--resume", "compass1")
    assert load_front("compass1").identity == train(load_scenario(), Request(evaluations=20_000)).identity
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
    limits = {"egypt_deficit_bcm": (None, 1.035), "sudan_deficit_bcm": (None, 0.5), "ethiopia_energy_twh": (15, None)}
    assert all(within(load_front(name).table(), limits).empty for name in ("mones", "emodps"))
    nile(
        *("train", "--start", "mones", "--start", "emodps", "--evaluations", 12_000, "--futures", 16),
        *(
            "--at-most",
            "egypt_deficit_bcm=1.035",
            "--at-most=sudan_deficit_bcm=0.5",
            "--at-least",
            "ethiopia_energy_twh=15",
        ),
    )
    found = load_front("compass1")
    assert len(within(found.table(), limits)) > 10
    assert "=1.035" not in found.origin.model_dump_json()
    assert "--at-most …" in found.origin.command


def test_a_cluster_gives_the_same_front_though_a_worker_is_killed(basin):
    scenario, request = Scenario.of(basin, count=8), Request(algorithm="emodps", evaluations=1500, futures=64)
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
