import matplotlib.pyplot as plt
import pandas as pd
import pytest

from evomark import plotting
from evomark.datasets import make_spectra
from evomark.entropy import multiscale_entropy, sample_entropy
from evomark.feature_selection import EDASelector
from evomark.tree import ACOTreeClassifier

NAME = "$\\marker$"


@pytest.fixture(autouse=True)
def every_figure_draws():
    plt.switch_backend("Agg")
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


@pytest.fixture
def table(rng):
    X = pd.DataFrame(rng.normal(size=(80, 4)), columns=[NAME, *"abc"])
    return X, (X[NAME] > 0) & (X["a"] > -0.5)


def test_entropy_by_class():
    X, y = make_spectra(12, 2000, random_state=0)
    curves = plotting.EntropyCurvesDisplay.from_signals(X, y, 3)
    assert curves.ax_.lines[1].get_ydata() == pytest.approx(
        multiscale_entropy(X[y == 1], 3).mean(axis=0)
    )
    landscape = plotting.EntropyLandscapeDisplay.from_signals(X, y, [1, 2], [0.1, 0.2], [1, 2, 3])
    one, other = (sample_entropy(X[y == it]) for it in (0, 1))
    expected = 2 * abs(one.mean() - other.mean()) / (one.std() + other.std())
    assert landscape.separation[1, 1, 0] == pytest.approx(expected)


def test_a_tree_and_its_pheromone(table):
    tree = ACOTreeClassifier(random_state=0).fit(*table)
    assert any(NAME in it.get_text() for it in plotting.TreeDisplay.from_estimator(tree).ax_.texts)
    pheromone, trails = plotting.PheromoneDisplay.from_estimator(tree), tree.trails_
    assert pheromone.levels[trails["parent"], trails["child"]] == pytest.approx(trails["level"])
    assert pheromone.ax_.get_yticklabels()[0].get_text() == f"{NAME} (1)"


def test_a_search_and_its_stability(table):
    selector = EDASelector(n_resamples=5, random_state=0).fit(*table)
    assert plotting.StabilityDisplay.from_estimator(selector).frequency[NAME] == 1
    line = plotting.SearchHistoryDisplay.from_estimator(selector).ax_.lines[0]
    assert list(line.get_ydata()) == list(selector.history_[line.get_label().replace(" ", "_")])
