"""Write made-up tasks in the layout of Google's first cluster trace: 76 periods of 300 s, and four job types.

usage: python3 google_sample.py FILE.csv.gz [ROWS_IN_A_PERIOD]

The default of 100 rows gives google-sample.csv.gz. 46500 gives a file of the real trace's size.
"""

import gzip
import math
import random
import sys

PERIODS = range(90_000, 112_501, 300)
# For each job type, its usual share of the rows and its mean cores.
TYPES = [(0.5, 0.008), (0.25, 0.012), (0.2, 0.01), (0.05, 0.025)]


def period(time: int, rows: int, chance: random.Random) -> str:
    """One period's rows. Now and then a type comes in a burst, and a row in ten has no cores."""
    shares = [share * (2.5 if chance.random() < 0.1 else 0.85) for share, _ in TYPES]
    lines = []
    for task in range(round(rows * sum(shares))):
        job_type = chance.choices(range(len(TYPES)), shares)[0]
        cores = 0.0 if chance.random() < 0.1 else -TYPES[job_type][1] * math.log(1 - chance.random())
        lines.append(f"{time} {1000 + task // 20} {500_000 + task} {job_type} {cores:.5f} {cores / 2:.3f}\n")
    return "".join(lines)


def main() -> None:
    if len(sys.argv) not in (2, 3) or not all(argument.isdigit() for argument in sys.argv[2:]):
        sys.exit(__doc__)
    rows, chance = int(sys.argv[2]) if sys.argv[2:] else 100, random.Random(1)
    with open(sys.argv[1], "wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        packed.write(b"Time ParentID TaskID JobType NrmlTaskCores NrmlTaskMem\n")
        for time in PERIODS:
            packed.write(period(time, rows, chance).encode())


if __name__ == "__main__":
    main()
