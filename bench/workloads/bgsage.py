"""bgsage's backgammon trainer, which is written in C++."""

import itertools
import os
import tempfile
from pathlib import Path

from bench.timing import Batch, Work


def td_zero(hidden: int, games: int = 400) -> Batch:
    """TD(0) self-play. Each batch resumes the last, as an untrained network plays longer games."""
    import bgbot_cpp

    folder = tempfile.TemporaryDirectory()
    seeds = itertools.count()
    # It logs from C++, and this process is its alone.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def batch() -> Work:
        weights = Path(folder.name, "network.weights")
        seed = next(seeds)
        result = bgbot_cpp.td_train(
            games,
            n_hidden=hidden,
            seed=seed,
            benchmark_interval=10**9,
            model_name=weights.stem,
            models_dir=folder.name,
            resume_from=str(weights) if seed else "",
        )
        if not weights.exists():
            raise FileNotFoundError(f"bgsage left no {weights.name} to resume from")
        return Work(result.games_played, moves=0)  # It does not count moves.

    return batch
