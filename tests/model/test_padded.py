import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tickscope.model.padded import Unpadded


@given(arrays(np.int32, st.tuples(st.integers(0, 5), st.just(2), st.integers(0, 4)), elements=st.integers(-1, 2)))
def test_unpadded_reads_like_the_array_it_was_made_from(padded):
    held = Unpadded(padded)
    assert (held.shape, held.size) == (padded.shape, padded.size)
    np.testing.assert_array_equal(np.asarray(held), padded, strict=True)
    for index in (slice(1, None), (slice(None), 1), np.arange(len(padded))[::-1], np.arange(len(padded)) % 2 == 0):
        np.testing.assert_array_equal(held[index], padded[index], strict=True)
