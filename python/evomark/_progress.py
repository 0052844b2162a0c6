"""The only code that touches scikit-learn's experimental callback hooks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sklearn.callback import CallbackSupportMixin, with_callbacks

__all__ = ["ProgressMixin", "with_callbacks"]

_STEP = "generation"


class ProgressMixin(CallbackSupportMixin):
    """Gives a search `set_callbacks`. Its `fit` must be decorated with `with_callbacks`."""

    @contextmanager
    def _reporting(self, n_steps: int, X: Any, y: Any) -> Iterator[Callable[[], bool] | None]:
        """Yield what the core calls after each generation, or None if nobody listens."""
        root = self._init_callback_context(max_subtasks=n_steps)
        root.call_on_fit_task_begin(estimator=self, X=X, y=y)

        def begin() -> Any:
            return root.subcontext(_STEP).call_on_fit_task_begin(estimator=self, X=X, y=y)

        step: Any = begin() if getattr(self, "_skl_callbacks", None) else None

        def step_done() -> bool:
            nonlocal step
            stop: bool = step.call_on_fit_task_end(estimator=self, X=X, y=y)
            if not stop and step.task_id + 1 < n_steps:
                step = begin()
            return stop

        yield step_done if step else None
        root.call_on_fit_task_end(estimator=self, X=X, y=y)
