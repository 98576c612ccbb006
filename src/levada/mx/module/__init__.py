"""`mx.mod`: training and running symbols."""

from levada.mx.module.base_module import BaseModule as BaseModule
from levada.mx.module.bucketing_module import BucketingModule as BucketingModule
from levada.mx.module.module import Module as Module
from levada.mx.module.sequential_module import SequentialModule as SequentialModule
