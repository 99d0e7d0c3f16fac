"""The command line's response times."""

import subprocess
import sys
import tempfile
from functools import partial

from measure import median_s

with tempfile.TemporaryDirectory() as folder:
    for command in (
        "--help",
        "evaluate compass",
        "evaluate compass --basin sari-2022",
        "replay compass 0",
        "compare compass mones emodps",
        "stress compass",
        "bargain compass rules",
        "baseline --basin practice-river",
        f"brief Sudan compass --out {folder}/briefing.html",
        f"brief Sudan compass --language ar --out {folder}/briefing.html",
        f"train --overwrite --out {folder}/front.json",
    ):
        run = partial(subprocess.run, [sys.executable, "-m", "nile", *command.split()], capture_output=True, check=True)
        print(f"nile {command.split(' --o')[0]}: {median_s(run, 3):.2f} s", flush=True)
