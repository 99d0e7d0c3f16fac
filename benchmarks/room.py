"""Thirty clients vote at once, on loopback, each polling as a browser does; and how fast screens follow."""

import os
import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browser import Server
from waiting import wait_until
from wire import Client
from workshops import COUNTRIES, PASSPHRASE, delegation, with_clause

from nile.basin.scenario import load_scenario
from nile.files import shipped
from nile.fronts.files import load_front, shipped_fronts
from nile.workshop.documents import STEPS
from nile.workshop.files import create_workshop
from nile.workshop.seat import Seat

CLIENTS, ROUNDS = 30, 3
LINES = {"Egypt": {"egypt_deficit_bcm": 2}, "Ethiopia": {"ethiopia_energy_twh": 12}, "Sudan": {"sudan_deficit_bcm": 2}}


def follow(client: Client, text: str) -> None:
    """Poll at the page's own pace until it shows the text."""
    while not client.shows(text):
        fragment, interval_s = list(client.polls.items())[-1]
        time.sleep(interval_s)
        client.run(fragment=fragment, automatic=True)


def watch(client: Client, seen: dict[Client, tuple[str, float]], stop: threading.Event) -> None:
    """Poll without pause, as a browser does, and note when each step has been drawn whole."""
    while not stop.is_set():
        fragment, interval_s = list(client.polls.items())[-1]
        time.sleep(interval_s)
        client.run(fragment=fragment, automatic=True)
        for element, _fragment in client.elements:
            if title := re.search("<h1>(.*)</h1>", getattr(element, "body", "")):
                seen[client] = title[1], time.perf_counter()


def follow_the_agenda(seat: Seat, clients: list[Client]) -> dict[str, float]:
    """By step: the seconds from the facilitator's move until the last screen has drawn it."""
    seen, stop, slowest_s = {}, threading.Event(), {}
    with ThreadPoolExecutor(len(clients)) as watchers:
        for client in clients:
            watchers.submit(watch, client, seen, stop)
            time.sleep(0.03)
        for step, title in enumerate(STEPS):
            time.sleep(random.uniform(1, 2))
            began = time.perf_counter()
            seat.arrange(step=step)
            wait_until(lambda: [each for each, at in seen.values()] == [f"{step + 1}. {title}"] * len(clients))  # noqa: B023
            slowest_s[title] = round(max(at for each, at in seen.values()) - began, 2)
        stop.set()
    return slowest_s


def unlock(client: Client, index: int) -> None:
    client.run()
    phrase = f"{PASSPHRASE} of {COUNTRIES[index % len(COUNTRIES)]}"
    client.run(values={client.widget("Passphrase")[0]: phrase, client.widget("Unlock")[0]: "click"})
    assert client.shows("Lock our seat")


def cast(client: Client, number: int, index: int, together: threading.Barrier) -> float:
    follow(client, f"Round {number}")
    name, approve, (submit, fragment) = (
        client.widget("Your name")[0],
        client.widget("I approve")[0],
        client.widget("Cast"),
    )
    together.wait()
    began = time.perf_counter()
    client.run(fragment=list(client.polls)[-1], automatic=True)  # the worst case: a poll falls due just then
    client.run(fragment=fragment, values={name: f"voter {index}", approve: True, submit: "click"})
    assert client.shows("Your ballot is in")
    return time.perf_counter() - began


with tempfile.TemporaryDirectory() as folder:
    os.environ["NILE_HOME"] = home = f"{folder}/home"
    seat = Seat(create_workshop("Benchmark", load_scenario(), [load_front(name) for name in shipped_fronts()]))
    seat.arrange(step=STEPS.index("Vote"), shortlist=["compass-1", "rules-1", "release-37bcm"])
    for country, line in LINES.items():
        delegation(seat, country).move_red_lines(line)
    with Server(shipped("app") / "main.py", home, shared=True) as server, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [Client(server, f"key={seat.new_link(COUNTRIES[index % 3])}").__enter__() for index in range(CLIENTS)]
        list(pool.map(unlock, clients, range(CLIENTS)))
        answers_s = []
        for number in range(1, ROUNDS + 1):
            seat.set_voting(True)
            together = threading.Barrier(CLIENTS)
            answers_s += pool.map(cast, clients, [number] * CLIENTS, range(CLIENTS), [together] * CLIENTS)
            seat.set_voting(False)
        print(f"Ballots kept: {len(seat.look().ballots)} of {CLIENTS * ROUNDS}")
        print(f"Answers: median {np.median(answers_s):.2f} s, 95th percentile {np.percentile(answers_s, 95):.2f} s")

        for count in (4, CLIENTS, CLIENTS, CLIENTS):
            slowest_s = follow_the_agenda(seat, clients[:count])
            print(f"The last of {count} screens to follow, in seconds: {slowest_s}")
            draft = with_clause(seat.look().room.baseline, kind="yearly-release", dam="GERD", bcm=37)
            seat.arrange(stress="floods", draft=draft, on_show="rules-2")
