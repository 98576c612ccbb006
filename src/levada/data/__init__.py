"""Input pipelines, and the kinds of value that flow through them."""

from levada.data.dataset import Dataset
from levada.data.ragged import RaggedTensor, RaggedTensorSpec
from levada.data.sparse import SparseTensor, SparseTensorSpec
from levada.data.specs import TensorSpec
