"""The size and time of `robust plan`'s arrays, each checked here, by code that shares nothing with it.

    scripts/bench covering [STRENGTH:SHAPE[:FORBIDDEN PAIRS]...]        such as "3:4^2 3^10:5"
"""

import itertools
import json
import math
import random
import sys
import tempfile
from pathlib import Path

import _runs

# The smallest that AETG, IPO or PICT is published with; for 10^20, PICT's.
PUBLISHED = {"2:3^4": 9, "2:3^13": 15, "2:4^15 3^17 2^29": 34, "2:4^1 3^39 2^35": 26, "2:2^100": 10, "2:10^20": 210}
OTHERS = ["2:7^14", "2:5^100", "2:10^1 9^1 8^1 7^1 6^1 5^1 4^1 3^1 2^1", "3:2^50", "3:5^20", "3:5^2 4^4 3^5 2^10",
          "4:3^12", "5:2^15", "6:3^8", "2:4^15 3^17 2^29:60", "3:5^2 4^4 3^5 2^10:15", "3:4^4 3^10 2^60:30"]


def forbidden_pairs(sizes, count):
    """Value 0 is in none, so that a combination is possible unless it holds one of them."""
    draw = random.Random(1)
    return {tuple((p, draw.randrange(1, sizes[p])) for p in sorted(draw.sample(range(len(sizes)), 2))) for _ in range(count)}


def is_covering(rows, sizes, strength, forbidden):
    if any(all(row[p] == value for p, value in pair) for pair in forbidden for row in rows):
        return False
    columns = list(zip(*rows))
    for members in itertools.combinations(range(len(sizes)), strength):
        seen = set(zip(*(columns[p] for p in members)))
        for values in itertools.product(*(range(sizes[p]) for p in members)):
            if values not in seen and forbidden.isdisjoint(itertools.combinations(zip(members, values), 2)):
                return False
    return True


def measure(folder, name):
    strength, shape, count = (name + ":0").split(":")[:3]
    sizes = [int(part.split("^")[0]) for part in shape.split() for _ in range(int(part.split("^")[1]))]
    forbidden = forbidden_pairs(sizes, int(count))
    constraints = [f"p{p} != {v} || p{q} != {w}" for (p, v), (q, w) in sorted(forbidden)]
    parameters = "".join(f"p{p} = {list(range(size))}\n" for p, size in enumerate(sizes))
    (folder / "model.toml").write_text(f"constraints = {constraints}\n[parameters]\n{parameters}")
    made = []
    for effort in (0, 1):
        seconds, _ = _runs.timed(_runs.ROBUST, "plan", folder / "model.toml", "--strength", strength, "--effort", effort,
                                 "-o", folder / "rows.json")
        rows = [list(row["values"].values()) for row in json.loads((folder / "rows.json").read_text())["rows"]]
        if not is_covering(rows, sizes, int(strength), forbidden):
            sys.exit(f"{name} is not covered")
        made.append(f"{len(rows):6} {seconds:6.2f} s")
    bound = math.prod(sorted(sizes)[-int(strength):])
    print(f"{name:42} {bound:7} {PUBLISHED.get(name, ''):9} {made[0]:>17} {made[1]:>17}", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    print(f"{'strength:shape:forbidden pairs':42} {'product':>7} {'published':>9} {'--effort 0':>17} {'default':>17}")
    for one in sys.argv[1:] or [*PUBLISHED, *OTHERS]:
        measure(Path(scratch), one)
