"""Pipelines made from several others. Each function gives the arguments of a Pipeline."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada.core import nest
from levada.data import sources, stages
from levada.data.mapping import Mapper
from levada.data.pipeline import Pass, Pipeline, Run
from levada.data.sources import Recipe
from levada.data.specs import Element
from levada.data.streams import Stream


def _streams(pipelines: Sequence[Pipeline]) -> list[Stream]:
    for pipeline in pipelines:
        if not isinstance(pipeline, Pipeline):
            raise TypeError(f"Expected a dataset, but got a {type(pipeline).__name__}.")
    return [stream for pipeline in pipelines for stream in pipeline.streams]


def _joined(first: Any, second: Any) -> Any:
    if not nest.same_structure(first, second):
        raise TypeError(f"Elements of {first} and of {second} cannot be in one dataset.")
    return nest.map_structure(lambda a, b: a.joined(b), first, second)


def _common_spec(pipelines: Sequence[Pipeline]) -> Any:
    return functools.reduce(_joined, [pipeline.element_spec for pipeline in pipelines])


def zipped(nested: Any) -> Recipe:
    nested = tuple(nested) if isinstance(nested, list) else nested
    pipelines = nest.flatten(nested)
    streams, lengths = _streams(pipelines), [pipeline.length for pipeline in pipelines]

    def source(run: Run) -> Iterator[Any]:
        for elements in zip(*[pipeline.elements(run) for pipeline in pipelines], strict=False):
            errors = [x for x in elements if isinstance(x, Exception)]
            yield errors[0] if errors else list(itertools.chain(*elements))

    spec = nest.map_structure(lambda pipeline: pipeline.element_spec, nested)
    return spec, source, None if None in lengths else min(lengths), streams


def concatenated(*pipelines: Pipeline) -> Recipe:
    streams, lengths = _streams(pipelines), [pipeline.length for pipeline in pipelines]
    length = math.inf if math.inf in lengths else None if None in lengths else sum(lengths)
    return _common_spec(pipelines), lambda run: (x for p in pipelines for x in p.elements(run)), length, streams


def chosen(pipelines: Sequence[Pipeline], choices: Pipeline, stop_on_empty: bool) -> Recipe:
    def source(run: Run) -> Iterator[Element]:
        numbers = (int(choice) for (choice,) in Pass(choices.elements(run)))
        return stages.chosen([pipeline.elements(run) for pipeline in pipelines], numbers, stop_on_empty)

    return _common_spec(pipelines), source, None, _streams([*pipelines, choices])


def sampled(
    pipelines: Sequence[Pipeline], weights: Any, stream: Stream, stop_on_empty: bool, rerandomize: bool
) -> Recipe:
    shares = np.ones(len(pipelines)) if weights is None else np.array(weights, np.float64)
    if shares.shape != (len(pipelines),) or shares.min() < 0 or not shares.any():
        raise ValueError(f"weights must give each of the {len(pipelines)} datasets a share, but is {weights}.")
    pipelines, shares = list(itertools.compress(pipelines, shares)), shares[shares > 0] / shares.sum()

    def draws(run: Run) -> Iterator[int]:
        generator = np.random.default_rng(run.draw(stream) if rerandomize else stream.seed)
        while True:
            yield from generator.choice(len(shares), 256, p=shares)

    spec, source, length = sources.numbers(draws, "int64", math.inf)
    return chosen(pipelines, Pipeline(spec, source, length, [stream]), stop_on_empty)


def scanned(pipeline: Pipeline, initial: Any, function: Callable[[Any, Any], Any]) -> Recipe:
    """`function` takes a state and an element, and returns the next state and a result."""
    start = Pipeline(*sources.single(initial))
    while True:  # What is known of the state's shapes must hold at every step.
        step = Mapper(function, Pipeline(*zipped((start, pipeline))))
        state_spec, result_spec = step.element_spec
        if (loosened := _joined(start.element_spec, state_spec)) == start.element_spec:
            break
        start.element_spec = loosened

    def source(run: Run) -> Iterator[Element]:
        state = next(start.elements(run))

        def advanced(element: Element) -> list[Element]:
            both = step([*state, *element], step.states(run))
            state[:] = both[: len(state)]
            return [both[len(state) :]]

        return stages.each(advanced, pipeline.elements(run))

    return result_spec, source, pipeline.length, [*pipeline.streams, *step.streams]
