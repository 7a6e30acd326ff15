"""Where `replay` spends its CPU time, by sampling the stack."""

import signal
import sys
import time
from collections import Counter
from contextlib import redirect_stdout, suppress
from types import FrameType

from daemon.cli.main import main as patentd

# The innermost frame that matches names the stage.
_STAGES = {
    "importlib._bootstrap": "start-up",
    "numba.core.dispatcher": "start-up",
    "daemon.readers": "read and validate",
    "daemon.arrivals": "read and validate",
    "daemon.text": "featurize",
    "learners.features.idf": "idf",
    "daemon.neighbours": "neighbours",
    "learners.linear": "linear learners",
    "learners.selection": "calibrate and select",
    "learners.ranker": "ranker",
    "learners.tree": "ranker",
    "learners.model": "ranker",
    "daemon.engine.ingest.predictor": "word and pack predictions",
    "daemon.engine.ingest.published": "word and pack predictions",
    "daemon.engine.ingest.stored": "word and pack predictions",
    "daemon.store.rankings": "word and pack predictions",
    "daemon.engine.evaluation": "measures",
    "daemon.store": "journal",
}


def _stage(frame: FrameType | None) -> str:
    while frame:
        place = f"{frame.f_globals.get('__name__')}:{frame.f_code.co_name}"
        for prefix, stage in _STAGES.items():
            if place.startswith(prefix):
                return stage
        frame = frame.f_back
    return "bookkeeping"


def main() -> None:
    spent: Counter[str] = Counter()
    last = time.process_time_ns()

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal last
        before, last = last, time.process_time_ns()
        spent[_stage(frame)] += last - before

    sys.argv[1:1] = ["replay"]
    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.005, 0.005)
    with redirect_stdout(None), suppress(SystemExit):
        patentd()
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(", ".join(f"{stage} {each / spent.total():.0%}" for stage, each in spent.most_common()))


if __name__ == "__main__":
    main()
