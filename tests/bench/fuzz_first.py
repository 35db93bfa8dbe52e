"""Time to the first defect, from no seeds, in five programs that have one: scripts/bench fuzz_first [OPTION...]"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time

CRASH = r"SIG[A-Z]+ in "
PROGRAMS = [
    (["troff", "@@"], CRASH),
    (["dash", "@@"], CRASH),
    (["as"], CRASH),
    (["/usr/lib/plan9/bin/dc"], CRASH),
    (["cflow", "@@"], "loop in "),
]

for command, sign in PROGRAMS:
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        with subprocess.Popen([os.environ["ROBUST"], "fuzz", "--for", "2m", *sys.argv[1:], "--", *command], cwd=folder,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace") as fuzzer:
            found = next((line for line in fuzzer.stderr if re.search(sign, line)), "nothing")
            seconds = time.monotonic() - start
            fuzzer.send_signal(signal.SIGINT)
            fuzzer.stderr.read()
        print(f"{seconds:5.1f} s  {found.removeprefix('robust: ').strip()}", flush=True)
