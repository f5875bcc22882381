import tracemalloc

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from drowsebench.bench.scoring.spans import overlap

SETS = st.sets(st.integers(0, 30)).map(lambda edges: np.reshape(sorted(edges)[: len(edges) // 2 * 2], (-1, 2)) / 2)


@settings(max_examples=200)
@given(SETS, SETS)
def test_overlap_equals_a_look_at_every_pair(spans, others):
    pairs = [[max(a, c), min(b, d)] for a, b in spans.tolist() for c, d in others.tolist()]
    assert overlap(spans, others).tolist() == [[start, end] for start, end in pairs if start < end]


def test_overlap_takes_memory_in_proportion_to_its_input():
    alarms = np.arange(90_000)[:, None] * 2.0 + (0, 0.5)
    alert = np.arange(300)[:, None] * 600.0 + (0, 300)
    tracemalloc.start()
    pieces = overlap(alarms, alert)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(pieces) == 45_000 and peak < 10 * alarms.nbytes
