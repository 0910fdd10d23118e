"""The chart's vertical axis."""

from itertools import count

MOST_STEPS = 4


def scale_for(highest: int) -> range:
    """Round numbers from 0 that reach the highest bar, such as 0, 200, 400, 600."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * MOST_STEPS >= highest)
    return range(0, max(highest, 1) + step, step)
