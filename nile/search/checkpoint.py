"""A search's state on disk, as plain arrays."""

import io
import zipfile
from pathlib import Path

import numpy as np

from nile.errors import InputError
from nile.files import write_atomically
from nile.search.archive import Archive
from nile.search.loop import Search

_MEMORY = "memory."


def save_checkpoint(search: Search, path: Path) -> None:
    arrays = {_MEMORY + name: values for name, values in search.memory.items()} | {
        "counts": [search.seed, search.rounds, search.evaluations],
        "seconds": search.seconds,
        "scale": [] if search.scale is None else search.scale,
        "curve": search.curve,
        "parameters": search.archive.parameters,
        "costs": search.archive.costs,
    }
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    write_atomically(path, buffer.getvalue())


def load_checkpoint(path: Path) -> Search:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            seed, rounds, evaluations = saved["counts"].tolist()
            return Search(
                seed=seed,
                archive=Archive(saved["parameters"], saved["costs"]),
                memory={name.removeprefix(_MEMORY): saved[name] for name in saved if name.startswith(_MEMORY)},
                rounds=rounds,
                evaluations=evaluations,
                seconds=float(saved["seconds"]),
                scale=saved["scale"] if saved["scale"].size else None,
                curve=[(int(count), seconds, volume) for count, seconds, volume in saved["curve"].tolist()],
            )
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the checkpoint is damaged") from error
