"""timing.py CASES: times statements in one process. The JSON maps each name to a set-up and a statement."""

import json
import statistics
import sys
import timeit


def time_in_turn(timers, calls, rounds=101):
    """Return the median seconds that a call takes, with the loop around it."""
    times = [[timer.timeit(calls) / calls for timer in timers.values()] for _ in range(rounds)]
    return dict(zip(timers, map(statistics.median, zip(*times, strict=True)), strict=True))


if __name__ == "__main__":
    cases = json.loads(sys.argv[1])
    print(json.dumps(time_in_turn({name: timeit.Timer(code, setup) for name, (setup, code) in cases.items()}, 20000)))
