"""A model as an ONNX file.

The engine's graphs have static shapes, so the model is traced at several sizes (`probing`). Each trace is frozen
and lowered (`builder` and its rules), the results must be the same steps (`merging`), and each constant that
differs among them must be a formula of the sizes (`sizes`).
"""

import os
from collections.abc import Mapping, Sequence

from levada.core.graph import Graph
from levada.deploy.model import ExportError, Model
from levada.deploy.onnx import package  # It says how to install `onnx`, if that is missing.

# Importing a module of rules registers them.
from levada.deploy.onnx.writing import control, deferred, images, moving, pointwise, reducing
from levada.deploy.onnx.writing.builder import Builder
from levada.deploy.onnx.writing.fusing import fuse
from levada.deploy.onnx.writing.merging import Overlay
from levada.deploy.onnx.writing.probing import Probing
from levada.deploy.onnx.writing.saving import save
from levada.deploy.onnx.writing.sizes import Resolver
from levada.deploy.onnx.writing.steps import Body
from levada.deploy.onnx.writing.tracing import frozen_except, varying_nodes


def write(
    model: Model,
    path: str | os.PathLike[str],
    batch: int | None = None,
    shapes: Mapping[str, Sequence[int]] | None = None,
) -> None:
    """Every size that the model leaves free stays so, unless `batch` or an input's whole shape fixes it."""
    probing = Probing(model, batch, shapes or {})
    graphs = probing.graphs()
    body = _merged(graphs)
    fuse(body)
    Resolver().resolve(body)
    save(model, body, probing.names(), path)


def _merged(graphs: Sequence[Graph]) -> Body:
    held = varying_nodes(graphs)
    known = Builder().body(frozen_except(graphs[0], held))
    for graph in graphs[1:]:
        other = Builder().body(frozen_except(graph, held))
        try:
            overlay = Overlay(known, other)
        except ExportError:
            # Where an axis shrinks to 1 or 0, the same work may be laid out in another way.
            if _collapsed_axes(graph) <= _collapsed_axes(graphs[0]) or _work(known) != _work(other):
                raise
        else:
            overlay.commit()
    return known


def _collapsed_axes(graph: Graph) -> int:
    tensors = (*graph.inputs, *(y for node in graph.nodes for y in node.outputs))
    return sum(size in (0, 1) for x in tensors for size in x.type.shape or ())


def _work(body: Body) -> list[str]:
    return [step.forms[-1][0] for step in body.steps if step.op not in ("Transpose", "Reshape", "Unsqueeze")]
