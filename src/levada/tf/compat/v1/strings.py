"""`tf.strings`, with TensorFlow 1's arguments."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1._renamed import (
        length as length,
        reduce_join as reduce_join,
        split as split,
        substr as substr,
        to_number as to_number,
    )
    from levada.tf.strings import (
        as_string as as_string,
        bytes_split as bytes_split,
        format as format,
        join as join,
        lower as lower,
        ngrams as ngrams,
        regex_full_match as regex_full_match,
        regex_replace as regex_replace,
        strip as strip,
        to_hash_bucket_fast as to_hash_bucket_fast,
        to_hash_bucket_strong as to_hash_bucket_strong,
        unicode_decode as unicode_decode,
        unicode_encode as unicode_encode,
        unicode_split as unicode_split,
        unicode_transcode as unicode_transcode,
        upper as upper,
    )

lazy.attach(__name__, "tf.strings")
