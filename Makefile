PYTHON ?= python3
BIN := .venv/bin
PEER_PYTHON ?= .venv-peers/bin/python

.PHONY: demo test lint docs bench

demo: .venv/.product
	$(BIN)/levada demo

test: lint docs
	$(BIN)/pytest --numprocesses auto

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.tools
	$(BIN)/python -m mkdocs build --strict --quiet

bench: .venv/.product $(PEER_PYTHON)
	$(BIN)/python -m compileall -q src
	PEER_PYTHON=$(PEER_PYTHON) $(BIN)/python -m benchmarks $(ARGS)

.venv-peers/bin/python:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet torch==2.13.0 tensorflow jax onnxruntime || (rm -r .venv-peers && false)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.tools: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/.product
