"""Kills `run`, `fuzz` and `inject` with SIGKILL at seeded random moments: `kills [KILLS [SEED]]`.

A reader looks at the results at a random moment before each kill. All that it saw must be there after the
kill, and all that is there then must be there after `--resume`. For `run` and `inject`, whose cases are fixed,
the resumed results must also equal those of an unbroken job. It exits 1 if any of that fails.
"""

import collections
import dataclasses
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _runs import HERE, ROBUST, compile_c, report


@dataclasses.dataclass
class Stored:
    cases: int = 0
    rows: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    findings: frozenset = frozenset()

    def holds(self, earlier):
        return self.cases >= earlier.cases and self.findings >= earlier.findings and not earlier.rows - self.rows


def stored_in(results):
    if not results.exists():
        return Stored()
    # Read first, so that a job that still runs can only add to the counts below.
    rows = subprocess.check_output([ROBUST, "report", results, "--format", "csv", "--cases"]).splitlines()[1:]
    found = report(results)
    return Stored(found["totals"]["cases"], collections.Counter(rows), frozenset(f["id"] for f in found["findings"]))


def jobs_in(root):
    folder = root / "folder"
    folder.mkdir()
    (folder / "in").write_text("a" * 64 * 150)
    seeds = root / "seeds"
    seeds.mkdir()
    for word in "SEGV", "ABORT", "plain":
        (seeds / word).write_text(word)
    fragile = compile_c(HERE.parent / "harness/fragile.c", root / "fragile", "-w", "-O0", "-pthread")
    careless = compile_c(HERE.parent / "harness/careless.c", root / "careless", "-w", "-pthread")
    return {
        "run": ["posix", "--only", "strn*,mem*,mkdir*,dup*"],
        "fuzz": ["--runs", "1500", "--seeds", seeds, "--hang-after", "1s", "--memory", "64M", "--", fragile],
        "inject": ["--dir", folder, "--sample", "all", "--", careless, "ignores_read,ignores_close"],
    }


def command(job, words, results):
    return [ROBUST, job, "--resume", "--jobs", "2", "-o", results, *words]


def finish(job, words, results):
    start = time.monotonic()
    ended = subprocess.run(command(job, words, results), capture_output=True, text=True)
    if ended.returncode != 0:
        sys.exit(f"{job} --resume fails: {ended.stderr}")
    return time.monotonic() - start


def kill_once(job, words, results, moments):
    """What a reader saw before the kill, or None if the job ended first."""
    for file in results.parent.glob(results.name + "*"):
        file.unlink()
    process = subprocess.Popen(command(job, words, results), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        start = time.monotonic()
        time.sleep(min(moments))
        seen = stored_in(results)
        time.sleep(max(0, start + max(moments) - time.monotonic()))
    finally:
        process.kill()
    return seen if process.wait() == -9 else None


def main():
    kills = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    numbers = random.Random(int(sys.argv[2]) if len(sys.argv) > 2 else 1)
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        jobs = jobs_in(root)
        finish("run", jobs["run"], root / "warm.db")  # It compiles the runner.
        seconds = {job: finish(job, words, root / f"{job}.db") for job, words in jobs.items()}
        whole = {job: stored_in(root / f"{job}.db") for job in jobs}
        print(f"{'job':8}{'killed at':>10}{'seen':>9}{'kept':>9}{'resumed':>9}{'unbroken':>10}")
        for number in range(kills):
            job = list(jobs)[number % len(jobs)]
            results = root / "killed.db"
            moment = numbers.uniform(0, seconds[job])
            look = numbers.uniform(0.5, 1)
            while (seen := kill_once(job, jobs[job], results, (moment * look, moment))) is None:
                moment *= 0.7
            kept = stored_in(results)
            finish(job, jobs[job], results)
            resumed = stored_in(results)
            problems = [text for text, is_so in [
                ("the kill lost results", not kept.holds(seen)),
                ("--resume lost results", not resumed.holds(kept)),
                ("it differs from an unbroken job", job != "fuzz" and resumed != whole[job]),
                ("a seed is missing or listed twice", job == "fuzz" and seeds_in(resumed) != seeds_in(whole[job])),
            ] if is_so]
            failures += bool(problems)
            print(f"{job:8}{moment:8.2f} s{seen.cases:9}{kept.cases:9}{resumed.cases:9}{whole[job].cases:10}  "
                  + "; ".join(problems))
    print(f"{kills - failures} of {kills} kills lost nothing and resumed")
    sys.exit(failures > 0)


def seeds_in(stored):
    return sorted(row for row in stored.rows.elements() if b",seed=" in row)


main()
