"""Text as numbers."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.contrib._vocabulary import (
        CategoricalVocabulary as CategoricalVocabulary,
        VocabularyProcessor as VocabularyProcessor,
    )

lazy.attach(__name__, "tf.contrib.learn.preprocessing")
