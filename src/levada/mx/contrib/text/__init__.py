"""Vocabularies and word vectors."""

from levada.mx.contrib.text import embedding as embedding, utils as utils, vocab as vocab
