"""Keeping the elements of a pass, once it has been read to its end."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from levada.data.pipeline import Pipeline, Run, Source, parts_of
from levada.data.specs import Element, components_of, values_of
from levada.data.stages import chunks
from levada.formats import atomic, tensors, tfrecord
from levada.formats.errors import DataLossError


def in_memory(pipeline: Pipeline) -> Source:
    kept: list[Any] | None = None

    def filling(run: Run) -> Iterator[Any]:
        nonlocal kept
        items = []
        for item in pipeline.in_new_run(pipeline.source, run.is_peek):
            if not isinstance(item, Exception):
                items.append(item)
            yield item
        kept = items

    return lambda run: filling(run) if kept is None else iter(kept)


def _starts_with(path: Path, start: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start


def in_file(pipeline: Pipeline, prefix: str) -> Source:
    """The file has a record for the element spec, and then one for each tensor. Its suffix is no data file's."""
    path, specs = Path(f"{prefix}.levada-cache"), pipeline.specs
    header = repr(pipeline.element_spec).encode()

    if not path.exists() and _starts_with(older := Path(f"{prefix}.tfrecord"), tfrecord.frame(header)):
        path = older  # A cache that the first release wrote.

    def writing(run: Run) -> Iterator[Element]:
        with atomic.replacing(path) as draft, draft.open("wb") as file:
            file.write(tfrecord.frame(header))
            for element in pipeline.in_new_run(pipeline.elements, run.is_peek):
                parts = [] if isinstance(element, Exception) else parts_of(specs, values_of(element))
                for array in components_of(parts):
                    file.write(tfrecord.frame(tensors.serialize(array)))
                yield element

    def reading() -> Iterator[Element]:
        records = tfrecord.read(path)
        if (found := next(records, b"")) != header:
            raise DataLossError(
                f"The cache {path} holds {found.decode(errors='replace')}, but the dataset has {header.decode()}.",
                remedy="Delete it, or give the cache another name.",
            )
        count = sum(len(spec.types()) for spec in specs)
        for arrays in chunks(map(tensors.parse, records), count, drop_remainder=False):
            parts = iter(values_of(arrays))
            yield components_of([spec.assemble(parts) for spec in specs])

    return lambda run: reading() if path.exists() else writing(run)
