"""Which designs a search runs next.

Optuna's tree-structured Parzen estimator proposes them. On a grid it comes to repeat itself, and under a
budget to ask for too much. Each such proposal gives way to the design that a regression on the runs so far
likes best, among the neighbours of the front and a sample of the whole space.
"""

import random
from collections.abc import Mapping
from typing import Any

import numpy
import optuna

from sf95.space import Design, Space

Scores = tuple[float, float]  # logarithms of the time and the price

RANDOM_RUNS = 16
SAMPLE = 500  # designs that are tested against the budget for each batch
MOST_FRUITLESS_SAMPLES = 20
RIDGE = 0.1


class Proposer:
    def __init__(self, space: Space, seed: int) -> None:
        self.space, self.random = space, random.Random(seed)
        self.sizes = [len(each) for each in space.values.values()]
        sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, n_startup_trials=RANDOM_RUNS)
        self.study = optuna.create_study(directions=["minimize", "minimize"], sampler=sampler)
        kinds = optuna.distributions
        self.axes = {key: kinds.CategoricalDistribution(range(len(values))) if isinstance(values[0], str)
                     else kinds.IntDistribution(0, len(values) - 1) for key, values in space.values.items()}
        self.tested: set[Design] = set()
        self.pool: set[Design] = set()  # those of them that pass `where`, and have not run
        self.scores: dict[Design, Scores] = {}  # of those that have a result
        self.front: list[Design] = []  # the fastest first

    def batch(self, count: int) -> list[Design]:
        """So many new designs that pass the tests of `where`, or as many as can be found."""
        asked = [self.ask() for _ in range(count)]
        self.test([*asked, *(other for design in self.front for other in self.space.neighbours(design))])
        for _ in range(MOST_FRUITLESS_SAMPLES):
            if len(self.pool) >= count:
                break
            self.test([])
        found = []
        for design in asked[:len(self.pool)]:
            found.append(design if design in self.pool else self.most_promising())
            self.pool.remove(found[-1])
        return found

    def tell(self, design: Design, scores: Scores) -> None:
        self.scores[design] = scores
        self.study.add_trial(optuna.trial.create_trial(params=dict(zip(self.axes, design)),
                                                       distributions=self.axes, values=scores))
        best = sorted(self.study.best_trials, key=lambda trial: tuple(trial.values))
        self.front = [self.design_in(trial.params) for trial in best]

    def design_in(self, parameters: Mapping[str, Any]) -> Design:
        return tuple(parameters[key] for key in self.axes)

    def ask(self) -> Design:
        """The study learns only from the designs that run."""
        trial = self.study.ask(self.axes)
        self.study.tell(trial, state=optuna.trial.TrialState.FAIL)
        return self.design_in(trial.params)

    def test(self, designs: list[Design]) -> None:
        sample = (tuple(map(self.random.randrange, self.sizes)) for _ in range(SAMPLE))
        new = sorted({*designs, *sample} - self.tested)
        self.tested.update(new)
        self.pool |= self.space.allowed(new)

    def features(self, designs: list[Design]) -> Any:
        """A constant, and whether each key has reached each of its values."""
        numbers = numpy.array(designs)
        steps = [numbers[:, [axis]] >= numpy.arange(1, size) for axis, size in enumerate(self.sizes)]
        return numpy.hstack([numpy.ones((len(designs), 1)), *steps])

    def most_promising(self) -> Design:
        """Every other time the fastest, and otherwise for some weight on the price."""
        pool = sorted(self.pool)
        if len(self.scores) < RANDOM_RUNS:
            return self.random.choice(pool)
        known, scores = self.features(list(self.scores)), numpy.array(list(self.scores.values()))
        effects = numpy.linalg.solve(known.T @ known + RIDGE * numpy.eye(known.shape[1]),
                                     known.T @ (scores - scores.mean(axis=0)))
        weight = max(0.0, self.random.uniform(-1, 1))
        return pool[int((self.features(pool) @ effects @ [1 - weight, weight]).argmin())]
