"""What share of exact disclosures the differencing check catches, against linear algebra.

    PYTHONPATH=tests/e2e python3 tests/bench/differencing.py [SEQUENCES]"""

import collections
import sys
import tempfile
from pathlib import Path

from support.differencing import aggregate_profile, run_sequence
from support.service import Service

MINIMUM = 3

with tempfile.TemporaryDirectory() as folder:
    service = Service(Path(folder)).start()
    try:
        profile = aggregate_profile(service, MINIMUM)
        seeds = range(int(sys.argv[1]) if sys.argv[1:] else 300)
        tally = collections.Counter(run_sequence(service, profile, n, MINIMUM) for n in seeds)
    finally:
        service.stop()
caught, missed = tally[True, True], tally[True, False]
print(f"{len(seeds)} sequences: {caught + missed} gave a small group away, and {caught} of those")
print(f"were held at that report ({caught / (caught + missed):.1%}).")
print(f"{tally[False, True]} were held with nothing given away.")
