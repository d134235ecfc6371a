"""How a model in training reports on itself."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Check:
    """A point on the training curves."""

    step: int
    loss: float
    accuracy: float
    validation_loss: float | None = None
    validation_accuracy: float | None = None


class Monitor:
    """Is told how training goes. This base ignores it all. Raising from a method stops the training."""

    def step(self, done: int, total: int) -> None:
        """Called as the work advances."""

    def check(self, check: Check) -> None:
        """Called with each new point on the training curves."""

    def note(self, **facts: object) -> None:
        """Called with facts to keep with the run, such as the device."""


class ProgressBar(Monitor):
    """Shows the progress on a tqdm bar."""

    def __init__(self, bar: Any) -> None:
        self._bar = bar

    def step(self, done: int, total: int) -> None:
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def check(self, check: Check) -> None:
        self._bar.set_postfix(loss=check.loss, validation=check.validation_accuracy, refresh=False)
