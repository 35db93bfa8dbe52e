"""scripts/bench goals [mutants [GLOB...] | search]

mutants: how many operator and operand mutants of the contracts' conditions the derived cases kill.
search: the search algorithms against random search, on a triangle classifier and a hexadecimal parser.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from _runs import HERE, ROBUST, compile_c

build = Path(ROBUST).parent
checkout = HERE.parent.parent
subprocess.run(["cmake", "-S", checkout, "-B", build, "-DROBUST_TESTS=ON"], check=True, stdout=subprocess.DEVNULL)
subprocess.run(["cmake", "--build", build, "--target", "bench_goals"], check=True, stdout=subprocess.DEVNULL)
program = [build / "tests/bench_goals", checkout]
parts = sys.argv[1:2] or ["mutants", "search"]
if "mutants" in parts:
    subprocess.run([*program, "mutants", *sys.argv[2:]], check=True)
if "search" in parts:
    with tempfile.TemporaryDirectory() as folder:
        library = compile_c(HERE.parent / "injectors/classics.c", Path(folder, "libclassics.so"), "-shared", "-fPIC")
        subprocess.run([*program, "search", library], check=True)
