"""The one source of chance for a template."""

import random


class Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.fault_rate = self.choice([0, 0, 0.02, 0.04, 0.08])

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def fault(self, weight: float = 1) -> bool:
        return self.chance(weight * self.fault_rate)
