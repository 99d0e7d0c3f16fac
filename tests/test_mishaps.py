"""Kills, full disks and damaged files. Each ends in a clear message, with nothing lost."""

import contextlib
import json
import os
import random
import re
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
import tomli_w
from browser import PLOT, Server, open_page
from commands import nile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from nile.basin.files import parse_basin
from nile.basin.scenario import Scenario, load_scenario
from nile.errors import InputError
from nile.files import shipped
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.files import load_front, parse_front
from nile.fronts.returns import evaluate_returns
from nile.fronts.rules import parse_rule
from nile.reports.workshop import WorkshopRecord
from nile.search.checkpoint import load_checkpoint
from nile.training.request import Request
from nile.training.runs import Run
from nile.workshop.files import import_workshop
from nile.workshop.seat import Seat
from nile.workshop.sharing import facilitator_key
from nile.workshop.store import file_bytes, opened

FIXTURES = Path(__file__).parent / "fixtures"
WRITERS = {
    "trainer": """
from nile.fronts.files import *
from nile.search.checkpoint import *
front = load_front("mones")
search = Search(0, Archive(front.parameters, front.costs(front.objectives)), scale=np.eye(2), curve=[(1, 1, 1)])
for turn in range(10**6):
    save_front(front, home() / "front.json")
    save_checkpoint(search, home() / "checkpoint.npz")
    print(turn, flush=True)
""",
    "server": """
from nile.workshop.seat import *
seat = Seat.at_link(Seat(Store.all()[0]).new_link("Egypt")).unlock("our own words")
for turn in range(10**6):
    seat.set_position(notes=f"{turn} " + "x" * 4900)
    print(turn, flush=True)
""",
}


def new_workshop():
    return Seat(import_workshop((FIXTURES / "workshop-v1.sqlite").read_bytes(), "workshop.sqlite"))


@pytest.mark.parametrize("writer", WRITERS)
def test_a_kill_in_the_middle_of_writing_leaves_the_last_whole_state(writer, nile_home):
    egypt = Seat.at_link(new_workshop().new_link("Egypt")).set_passphrase("our own words")
    for pause_s in (0.003, 0.011, 0.027):
        with subprocess.Popen([sys.executable, "-c", WRITERS[writer]], stdout=subprocess.PIPE, text=True) as process:
            confirmed = [process.stdout.readline()]
            time.sleep(pause_s)
            process.kill()
            confirmed += process.stdout.read().split()
        if writer == "trainer":
            assert (
                len(load_front(nile_home / "front.json"))
                == len(load_checkpoint(nile_home / "checkpoint.npz").archive)
                == 200
            )
        else:
            notes = egypt.look().positions["Egypt"].notes
            assert int(notes.split()[0]) - int(confirmed[-1]) in (0, 1)


@contextlib.contextmanager
def full_disk(room_bytes):
    resource = pytest.importorskip("resource", reason="limiting the size of files needs POSIX")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_loses_neither_a_workshop_nor_a_search():
    seat = new_workshop()
    before, big = seat.look(), load_front("mones")
    with full_disk(seat.store.path.stat().st_size + 50_000), pytest.raises(InputError, match="nothing was saved"):
        seat.add_search(big)
    assert seat.look() == before

    run = Run.create("mine", load_scenario(), Request(evaluations=1500))
    with contextlib.ExitStack() as stack, pytest.raises(InputError, match=r"mine\.json: cannot be written"):
        run.execute(watch=lambda status: status.stage == "finishing" and stack.enter_context(full_disk(5000)))
    assert "cannot be written" in run.status().message
    assert load_checkpoint(run.folder / "checkpoint.npz").evaluations == 1500
    nile("train", "--resume", "mine")
    assert len(load_front("mine")) > 1


def test_a_data_folder_that_cannot_be_created_stops_only_what_writes(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NILE_HOME", str(tmp_path / "file" / "home"))
    assert "cannot be created" in nile("train", "--evaluations", 100, ok=False).err
    assert len(nile("evaluate", "mones").table()) == 200


@pytest.fixture
def read_only(nile_home):
    """Makes a used data folder read-only, and returns how to launch a process that must respect it."""
    if os.name != "posix":
        pytest.skip("Windows ignores a folder's read-only flag")
    new_workshop()
    nile("train", "--evaluations", 200)
    (run := Run.create("unfinished", load_scenario(), Request(evaluations=5000))).cancel()
    run.execute()
    paths = [nile_home, *nile_home.rglob("*")]
    contents = {path: path.read_bytes() for path in paths if path.is_file()}
    for path in paths:
        path.chmod(0o500)
    yield ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    for path in paths:
        path.chmod(0o700)
    assert {path: path.read_bytes() for path in nile_home.rglob("*") if path.is_file()} == contents


def test_a_read_only_data_folder_stops_only_the_commands_that_write(read_only):
    def run(*words):
        return subprocess.run([*read_only, sys.executable, "-m", "nile", *words], capture_output=True, text=True)

    assert run("evaluate", "compass1").stdout.startswith("policy,")
    for words in (("--evaluations", "100"), ("--resume", "unfinished")):
        refused = run("train", *words)
        assert refused.returncode == 1
        assert re.search(r"Error: .*home.*: cannot be \w+: Permission denied", refused.stderr)


def test_a_read_only_data_folder_stops_only_the_buttons_that_write(read_only, chromium, nile_home):
    with (
        Server(shipped("app") / "main.py", nile_home, launcher=read_only) as server,
        open_page(chromium, server.url) as page,
    ):
        expect(page.get_by_text("compass1").first).to_be_visible()
        for role, name, message in (
            ("button", "Train", "cannot be created"),
            ("button", "Resume", "unfinished.json: cannot be written"),
            ("button", "Dismiss", "cannot be removed"),
            ("link", "Workshop", "Run a workshop"),
            ("button", "Start", "cannot be written"),
            ("button", "Continue", "Export this workshop"),
            ("button", "Back", "nothing was saved"),
        ):
            page.get_by_role(role, name=name).first.click()
            expect(page.get_by_text(message).first).to_be_visible()
    assert "Traceback" not in server.log.read_text()


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps each account's data folder private")
def test_other_accounts_cannot_read_red_lines_or_the_facilitators_key(nile_home):
    facilitator_key()
    run = Run.create("aimed", load_scenario(), Request())
    for path in (new_workshop().store.path, nile_home / "facilitator.key", run.folder / "order.json"):
        assert path.stat().st_mode & 0o077 == 0


def test_bad_files_in_the_users_folder_do_not_stop_the_dashboard(chromium, server):
    for name in ("fronts/a.json", "rules/b.toml", "workshops/c.sqlite", "runs/d/status.json", "fronts/e.json/inside"):
        (path := server.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"\xff\x00 not what it should be")
    with open_page(chromium, f"{server.url}/?rule=b&assumptions=0123456789abcdef&stress=99:1:1") as page:
        expect(page.locator(PLOT)).to_be_visible()
        for name in ("a.json", "b.toml", "d: failed", "e.json", "names assumptions that do not exist"):
            expect(page.get_by_text(name).first).to_be_visible()
        for link, text in (("Workshop", "workshop c"), ("Research", "Watch a policy"), ("Rules", "Write a rule that")):
            page.get_by_role("link", name=link).click()
            expect(page.get_by_text(text)).to_be_visible()


def use_front(content, name):
    front = parse_front(content, name)
    if front.environment:
        return evaluate_returns(front, jobs=1)
    scenario = load_scenario(FIXTURES / "basin-v2.toml" if "v3" in name else "eastern-nile", count=1)
    return evaluate(front, scenario), replay_policy(front, 0, scenario).table()


def use_basin(content, name):
    front = load_front(FIXTURES / "front-rules-v3.json" if "v2" in name else "no-agreement")
    values = evaluate(front, Scenario.of(parse_basin(content, name), count=2)).table()
    assert values.abs().max().max() < 1e300


def use_workshop(content, name):
    WorkshopRecord.of(Seat(import_workshop(content, name))).workbook()


READERS = {path.name: use_front for path in FIXTURES.glob("*.json")} | {
    "rule-v1.toml": use_front,
    "basin-v1.toml": use_basin,
    "basin-v2.toml": use_basin,
    "workshop-v1.sqlite": use_workshop,
}
ODD_VALUES = (
    0,
    -1,
    1,
    2,
    0.5,
    1e9,
    -1e300,
    1e-300,
    10**30,
    float("nan"),
    "",
    "GERD",
    "rule",
    "q",
    "\0",
    True,
    [],
    [0],
    [[]],
    {},
)


def mutated(document, chance):
    """With one value somewhere replaced, dropped or repeated."""
    node = document
    while True:
        key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and chance.random() < 0.9):
            break
        node = node[key]
    if (draw := chance.random()) < 0.15:
        del node[key]
    elif draw < 0.25 and isinstance(node, list):
        node.append(node[key])
    else:
        node[key] = chance.choice(ODD_VALUES)
    return document


def damaged(content, name, chance):
    if (draw := chance.random()) < 0.1:
        return content[: chance.randrange(len(content))]
    if draw < 0.2:
        place = chance.randrange(len(content))
        return content[:place] + chance.randbytes(3) + content[place + 3 :]
    if name.endswith(".toml"):
        return tomli_w.dumps(mutated(tomllib.loads(content.decode()), chance)).encode()
    if name.endswith(".json"):
        return json.dumps(mutated(json.loads(content), chance)).encode()
    with opened(content, name) as documents:
        rows = [list(row) for row in documents.connection.execute("SELECT * FROM documents")]
    row = chance.choice(rows + [row for row in rows if row[0] == "room"] * 5)
    row[2] = json.dumps(mutated(json.loads(row[2]), chance))
    return file_bytes(rows)


@pytest.mark.parametrize("name", sorted(READERS))
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 2**32))
def test_a_damaged_file_either_works_or_gets_a_message(name, seed):
    try:
        READERS[name](damaged((FIXTURES / name).read_bytes(), name, random.Random(seed)), name)
    except InputError as error:
        assert 0 < len(str(error)) < 2000


@pytest.mark.parametrize(
    ("read", "name", "limit_mb"),
    [
        (parse_front, "f.json", 200),
        (parse_rule, "r.toml", 1),
        (parse_basin, "b.toml", 2),
        (import_workshop, "w.sqlite", 200),
    ],
)
def test_foreign_and_oversized_files_are_refused(read, name, limit_mb):
    with pytest.raises(InputError, match=f"{name}: .*limit of {limit_mb} MB"):
        read(bytes(limit_mb * 10**6 + 1), name)
    others = [path.read_bytes() for path in FIXTURES.glob("*-v1.*") if path.name[0] != name[0]]
    for content in (*others, b"", b"\x89PNG\r\n", b"[" * 100_000):
        with pytest.raises(InputError, match=f"^{name}"):
            read(content, name)
