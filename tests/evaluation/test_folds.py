import numpy as np

from evomark.evaluation._folds import independent_units, make_folds


def test_subjects_and_copies_stay_on_one_side(rng):
    X, subjects = rng.normal(size=(80, 5)), np.arange(80) // 2
    X[40:60] = X[:20]
    folds = make_folds(subjects % 2, independent_units(X, subjects), 5, seed=0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(80))
    for train, test in folds:
        assert not set(subjects[train]) & set(subjects[test])
        assert not set(X[train, 0]) & set(X[test, 0])
