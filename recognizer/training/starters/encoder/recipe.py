"""The settings of a distillation. They can be read without loading TensorFlow."""

from dataclasses import dataclass, field

from recognizer.training.starters.encoder.graph import Architecture


@dataclass(frozen=True)
class Recipe:
    """How long and how fast to train. A batch holds `batch_steps` steps of 20 ms, in stretches of one length."""

    updates: int
    cooling_updates: int
    batch_steps: int = 4096
    learning_rate: float = 5e-3
    weight_decay: float = 0.05
    seed: int = 0
    architecture: Architecture = field(default_factory=Architecture)
