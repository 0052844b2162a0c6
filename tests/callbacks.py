"""A scikit-learn callback for the tests."""

from collections.abc import Callable
from typing import Any


class OnProgress:
    """A callback that passes on each generation's share of one search."""

    def __init__(self, advance: Callable[[float], object]) -> None:
        self.advance = advance

    def setup(self, estimator: Any, context: Any) -> None:
        pass

    def teardown(self, estimator: Any, context: Any) -> None:
        pass

    def on_fit_task_begin(self, estimator: Any, context: Any) -> None:
        pass

    def on_fit_task_end(self, estimator: Any, context: Any) -> None:
        if context.task_name == "generation":
            self.advance(1 / context.parent.max_subtasks)
