"""Input pipelines, and the kinds of value that flow through them."""

from levada.data.dataset import Dataset as Dataset
from levada.data.ragged import RaggedTensor as RaggedTensor, RaggedTensorSpec as RaggedTensorSpec
from levada.data.sparse import SparseTensor as SparseTensor, SparseTensorSpec as SparseTensorSpec
from levada.data.specs import TensorSpec as TensorSpec
