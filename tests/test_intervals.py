"""A 95% interval holds the truth about 95 times in 100."""

import numpy as np
import pytest

import tdplay
from tdplay._metrics.curves import mean_interval
from tdplay.matches import summary
from tdplay.ratings import _ratings

GAME = tdplay.game("tictactoe")


@pytest.mark.parametrize(("seeds", "t"), [(2, 12.706), (3, 4.303), (5, 2.776), (100, 1.984)])
def test_the_mean_of_a_few_seeds(seeds, t):
    values = np.random.default_rng(0).normal(3, 2, (seeds, 10_000))
    low, high = mean_interval(values)
    assert ((low < 3) & (high > 3)).mean() == pytest.approx(0.95, abs=0.01)
    error = values[:, 0].std(ddof=1) / seeds**0.5
    assert high[0] - low[0] == pytest.approx(2 * t * error, rel=1e-3)


@pytest.mark.parametrize("truth", [0.5, 0.9])
@pytest.mark.parametrize(("alike", "repeats"), [(1, 1), (2, 1), (1, 10), (2, 10)])
def test_the_score_of_games_that_are_correlated_or_repeated(truth, alike, repeats):
    rng, held = np.random.default_rng(0), []
    for _ in range(500):
        distinct = np.where(rng.random(100 // alike) < truth, 1, -1).repeat(alike)
        result = summary(GAME, scores := np.tile(distinct, repeats).astype(np.float32), scores, 100)
        held.append(result.interval[0] <= truth <= result.interval[1])
    assert 0.93 <= np.mean(held) <= 0.99


def test_two_games_tell_little_however_often_they_are_repeated():
    result = summary(GAME, np.ones(1000, np.float32), np.ones(1000), 2)
    assert result.interval[0] < 0.4
    assert result.points_interval == (-1, 1)
    assert _ratings(["a", "b"], {("a", "b"): result})["a"].low < 0
