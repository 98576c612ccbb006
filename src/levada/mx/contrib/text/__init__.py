"""Vocabularies and word vectors."""

from levada.mx.contrib.text import embedding, utils, vocab
