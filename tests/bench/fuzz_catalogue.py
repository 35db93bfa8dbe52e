"""What fuzzing the catalogue of utilities finds: scripts/bench fuzz_catalogue [SECONDS [OPTION...]]

It fails unless the reproducer of each defect exits 1.
"""

import concurrent.futures
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import _runs


def fuzz(results, seconds, options):
    """Returns the peak megabytes of `robust` itself. What wait4 gives would count the utilities too."""
    peak = 0
    command = [_runs.ROBUST, "fuzz", "utilities", "--for", f"{seconds}s", "-o", results, *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.returncode is None:
            if kilobytes := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = int(kilobytes[1]) / 1024
            try:
                process.wait(0.5)
            except subprocess.TimeoutExpired:
                continue
    if process.returncode != 0:
        sys.exit("fuzz failed")
    return peak


def main(folder):
    results = folder / "results.db"
    peak = fuzz(results, sys.argv[1] if len(sys.argv) > 1 else 360, sys.argv[2:])
    report = _runs.report(results)
    print(f"{report['totals']['cases']:,} runs, {peak:.0f} MB of memory, {results.stat().st_size / 1e6:.1f} MB of results")
    note = next(note for note in report["notes"] if note["title"] == "Utilities that crashed or hung")
    print(f"{note['title']}: {note['text']}")
    defects = [finding for finding in report["findings"] if finding["defect"]]
    # A loop's reproducer takes the full time.
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        statuses = list(pool.map(lambda finding: _runs.reproduce(results, finding, folder / finding["id"]), defects))
    print(f"\n{'utility':16}{'run.sh':>6}  fault, and least input")
    for finding, status in zip(defects, statuses):
        print(f"{finding['target']:16}{status:6}  {finding['detail']}, in {finding['site']}\n{'':24}{finding['example']}")
    print(f"\n{statuses.count(1)} of {len(defects)} reproducers exit 1")
    return int(statuses.count(1) < len(defects))


with tempfile.TemporaryDirectory() as scratch:
    sys.exit(main(Path(scratch)))
