"""Datasets, samplers, and the loader that makes batches of them."""

from levada.mx.gluon.data import vision
from levada.mx.gluon.data.dataloader import DataLoader
from levada.mx.gluon.data.dataset import ArrayDataset, Dataset, SimpleDataset
from levada.mx.gluon.data.sampler import BatchSampler, FilterSampler, RandomSampler, Sampler, SequentialSampler
