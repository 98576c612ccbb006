"""Datasets, samplers, and the loader that makes batches of them."""

from levada.mx.gluon.data import dataloader as dataloader, dataset as dataset, sampler as sampler, vision as vision
from levada.mx.gluon.data.dataloader import DataLoader as DataLoader
from levada.mx.gluon.data.dataset import (
    ArrayDataset as ArrayDataset,
    Dataset as Dataset,
    RecordFileDataset as RecordFileDataset,
    SimpleDataset as SimpleDataset,
)
from levada.mx.gluon.data.sampler import (
    BatchSampler as BatchSampler,
    FilterSampler as FilterSampler,
    RandomSampler as RandomSampler,
    Sampler as Sampler,
    SequentialSampler as SequentialSampler,
)
