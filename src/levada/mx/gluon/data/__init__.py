"""Datasets, samplers, and the loader that makes batches of them."""

from levada.mx.gluon.data import vision as vision
from levada.mx.gluon.data.dataloader import DataLoader as DataLoader
from levada.mx.gluon.data.dataset import (
    ArrayDataset as ArrayDataset,
    Dataset as Dataset,
    SimpleDataset as SimpleDataset,
)
from levada.mx.gluon.data.sampler import (
    BatchSampler as BatchSampler,
    FilterSampler as FilterSampler,
    RandomSampler as RandomSampler,
    Sampler as Sampler,
    SequentialSampler as SequentialSampler,
)
