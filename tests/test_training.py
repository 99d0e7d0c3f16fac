"""A training loses nothing that a user made, and ignores nothing that a user asked for."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from browser import open_page
from commands import nile
from playwright.sync_api import expect
from waiting import wait_until

from nile.basin.futures import Futures, generate
from nile.basin.scenario import Scenario, load_scenario
from nile.basin.schema import Basin
from nile.environments.catalogue import make, spec_of
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.files import load_front
from nile.search.checkpoint import load_checkpoint
from nile.training.request import Request
from nile.training.river import RiverTraining
from nile.training.runs import Run
from nile.training.train import train

SEA = "nile/DeepSeaTreasure3-v0"
QUICK = ("--basin", "sari-2022", "--evaluations", 200)


def killed(name="mine", out=None):
    """A training that died after its first checkpoint, with no chance to tidy up."""
    run = Run.create(name, load_scenario("sari-2022"), Request(evaluations=1500), out)
    with pytest.raises(SystemExit):
        run.execute(watch=lambda status: sys.exit())
    assert run.status().stage == "interrupted"
    return run


def test_a_resumed_training_leaves_a_front_that_it_did_not_make(tmp_path):
    run = killed(out=(out := tmp_path / "mine.json"))
    nile("train", *QUICK, "--out", out)
    other = out.read_bytes()
    assert "--out ANOTHER.json" in nile("train", "--resume", "mine", ok=False).err
    with pytest.raises(InputError, match="did not write"):
        run.launch()
    assert "--overwrite" in nile("train", "--resume", "mine", "--out", out, ok=False).err
    nile("train", "--resume", "mine", "--out", tmp_path / "rescued.json")
    assert load_front(tmp_path / "rescued.json").curve[-1][0] == 1500
    assert out.read_bytes() == other


def test_two_trainings_cannot_share_a_file(tmp_path):
    Run.create("first", load_scenario("sari-2022"), Request(), out := tmp_path / "mine.json")
    assert "first is about to write it" in nile("train", *QUICK, "--out", out, "--overwrite", ok=False).err
    assert [run.name for run in Run.all()] == ["first"]


def test_overwrite_covers_only_the_file_that_was_there(tmp_path):
    (out := tmp_path / "mine.json").write_text("old")
    run = Run.create("mine", load_scenario("sari-2022"), Request(evaluations=200), out, overwrite=True)
    with pytest.raises(InputError, match="did not write"):
        run.execute(watch=lambda status: out.write_text("made meanwhile"))
    assert out.read_text() == "made meanwhile"
    nile("train", "--resume", "mine", "--overwrite")
    assert load_front(out).curve[-1][0] == 200


@pytest.mark.parametrize("version", [None, "another"])
def test_another_versions_training_is_refused_and_kept(version):
    run = killed()
    (run.folder / "version").unlink(missing_ok=True)  # 0.2.0 wrote none
    if version:
        (run.folder / "version").write_text(version)
    before = {path: path.read_bytes() for path in run.folder.iterdir()}
    assert "another version" in nile("train", "--resume", "mine", ok=False).err
    for action in (run.launch, run.conclude):
        with pytest.raises(InputError, match="another version"):
            action()
    assert {path: path.read_bytes() for path in run.folder.iterdir()} == before


def test_dismissing_asks_before_it_deletes_what_was_found(chromium, server):
    kept, dropped = killed("kept"), killed("dropped")
    found = load_checkpoint(kept.folder / "checkpoint.npz")
    with pytest.raises(InputError, match="not saved"):
        kept.discard()
    with open_page(chromium, server.url) as page:
        for run, answer in ((dropped, "Delete them"), (kept, "Save them as a front")):
            page.get_by_role("button", name="Dismiss").first.click()
            expect(page.get_by_text("policies that are not saved")).to_be_visible()
            assert run.folder.exists()
            page.get_by_role("button", name=answer).click()
            expect(page.get_by_text(f"{run.name}: interrupted")).to_have_count(0)
        expect(page.get_by_text("kept (").first).to_be_visible()
    assert [path.name for path in (server.home / "fronts").iterdir()] == ["kept.json"]
    assert load_front("kept").curve[-1][0] == found.evaluations


@pytest.mark.skipif(os.name != "posix", reason="signalling a process group needs POSIX")
@pytest.mark.parametrize("awaited", ["version", "checkpoint.npz"], ids=["starting", "searching"])
def test_ctrl_c_at_a_terminal_saves_the_front_though_workers_hear_it(awaited, nile_home):
    words = ["train", "--env", "water-reservoir-v0", "--jobs", "2", "--evaluations", "10000000", "--futures", "1"]
    words += ["--size", "5", "--algorithm", "mones"]  # its rounds are large enough to keep both workers busy
    command = [sys.executable, "-m", "nile", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            wait_until((nile_home / "runs/mones1" / awaited).exists)
            if awaited == "checkpoint.npz":  # which is written between rounds, while the workers rest
                workers = psutil.Process(process.pid).children()
                wait_until(lambda: sum(each.status() == psutil.STATUS_RUNNING for each in workers) == 2)
                time.sleep(0.05)
            os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=180)[1]
        finally:
            process.kill()
    assert process.returncode == 0, said
    assert "Traceback" not in said or awaited == "version"
    assert said.splitlines()[-1] == "The training is unfinished, at 0%. Carry on with: nile train --resume mones1"
    assert len(load_front("mones1")) > 1


def test_ctrl_c_then_a_kill_does_not_stop_the_resumed_training():
    killed().cancel()
    assert "unfinished" not in nile("train", "--resume", "mine").err
    assert load_front("mine").curve[-1][0] == 1500


def test_a_crash_in_the_background_leaves_its_traceback():
    run = killed()
    (run.folder / "checkpoint.npz").write_bytes(b"damaged")
    run.launch()
    wait_until(lambda: "the checkpoint is damaged" in run.log.read_text())
    assert "Traceback" in run.log.read_text()
    assert run.status().stage == "failed"


def test_finished_and_dismissed_trainings_leave_no_files(nile_home):
    shutil.rmtree(killed("older").folder)  # as 0.2.0 left it
    nile("train", *QUICK)
    assert not list((nile_home / "runs").iterdir())
    killed().discard(even_unsaved=True)
    assert not list((nile_home / "runs").iterdir())


def test_an_unwritable_out_is_refused_before_the_search(tmp_path):
    (tmp_path / "file").touch()
    refused = nile("train", *QUICK, "--out", out := tmp_path / "file" / "mine.json", ok=False)
    assert "cannot be written" in refused.err
    assert "Training" not in refused.err
    with pytest.raises(InputError, match="cannot be written"):
        Run.create("mine", load_scenario("sari-2022"), Request(), out)
    assert not Run.all()


def test_a_collection_keeps_both_fronts_of_one_name():
    scenario = load_scenario("sari-2022")
    one, two = (train(scenario, Request(evaluations=200, seed=seed)) for seed in (1, 2))
    policies = Collection.of([one, two, replace(one, name="front_2"), one], scenario)
    assert list(policies.fronts) == ["front", "front_3", "front_2"]
    assert policies.front_of("front_3-0").identity == two.identity
    assert policies.table.index.is_unique


def test_a_basin_without_demand_growth_trains(basin):
    steady = Basin.checked(basin.model_dump(exclude={"demand_growth"}), "steady")
    assert len(train(Scenario.of(steady, count=2), Request(evaluations=200))) > 1


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--resume mine --evaluations 9000", "--evaluations"),
        ("--resume mine --seed 0", "--seed"),
        ("--resume mine --basin eastern-nile", "--basin"),
        ("--overwrite", "--overwrite"),
        ("--jobs 0", "jobs"),
        (f"--env {SEA} --unit mcm", "--unit"),
        (f"--env {SEA} --futures 3", "--futures"),
        (f"--env {SEA} --at-most time=3", "--at-most"),
        ("--basin sari-2022 --futures 3", "--futures"),
        ("--algorithm mones --start compass", "--start"),
        ("--start compass --start dqn", "--start dqn"),
        ("--start compass --start emodps", "--start emodps"),
        ("--algorithm rules --start rules --start mones", "--start mones"),
        ("--policy thesis-network --start compass", "--start compass"),
        ("--policy rbf --start compass", "--start compass"),
        ("--algorithm rules --policy rbf", "policy form rbf"),
        ("--algorithm mones --deals", "--deals"),
        ("--deals --futures 3", "futures"),
        ("--keep-start", "--keep-start"),
        ("--algorithm dqn-tlo --dqn steps=10", "steps"),
        ("--algorithm dqn-tlo --dqn even_replay=false", "even_replay"),
        ("--algorithm dqn-tlo --dqn batch=8 --dqn batch=9", "batch twice"),
        ("--algorithm dqn-tlo --paper", "--paper"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused_by_name(arguments, named):
    budget = () if "--resume" in arguments else ("--evaluations", 10)
    assert named in nile("train", *arguments.split(), *budget, ok=False).err.splitlines()[-1]
    assert not Run.all()


def test_size_limits_a_dqn_front_too():
    sizes = [len(train(SEA, Request(algorithm="dqn-tlo", evaluations=6000, size=size))) for size in (200, 1)]
    assert sizes[0] > sizes[1] == 1


def test_the_order_of_the_traces_does_not_change_the_front(basin):
    flows_m3s = generate(basin, 33).flows_m3s
    wet_to_dry = flows_m3s[np.argsort(-flows_m3s.sum(axis=(1, 2)))]
    scenarios = [Scenario.of(basin, Futures.recorded(each, 2025, "33 traces")) for each in (wet_to_dry, flows_m3s)]
    one, two = (train(scenario, Request(evaluations=200)) for scenario in scenarios)
    assert one.identity == two.identity
    seen = RiverTraining(scenarios[0], Request(futures=8)).futures.flows_m3s
    np.testing.assert_array_equal(seen, wet_to_dry[[30, 26, 22, 18, 14, 10, 6, 2]])


def test_a_front_of_one_point_says_so_and_scores_nothing():
    aims = ("--objective", "egypt_deficit_bcm", "--objective", "sudan_deficit_bcm")
    said = nile("train", "--basin", "sari-2022", "--evaluations", 1, *aims).err
    assert "single policy" in said
    assert "hypervolume" not in said
    assert load_front("compass1").curve[-1][2] == 0


def test_minecart_follows_its_seed_and_leaves_the_global_generators_alone(monkeypatch):
    monkeypatch.setattr("nile.training.environment._PRUNING_EPISODES", 1)  # its episodes are slow
    monkeypatch.setattr("nile.fronts.returns.EPISODES", 3)

    def ore(seed):
        env = make(spec_of("minecart-v0"))
        env.reset(seed=seed)
        env.unwrapped.cart.pos = env.unwrapped.mines[2].pos.copy()
        return env.step(0)[0].tolist()

    def states():
        return np.random.get_state()[1].tolist(), np.random.get_state()[2:], random.getstate()  # noqa: NPY002

    before = states()
    assert ore(1) == ore(1) != ore(2)
    one, two = (train("minecart-v0", Request(evaluations=2, futures=1), jobs=1) for _ in range(2))
    assert one.identity == two.identity
    assert one.table().equals(two.table())
    assert states() == before
