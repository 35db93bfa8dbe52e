"""`robust` on its own parsers: scripts/bench parsers [SECONDS [PARSER...]]

Builds parsers/targets.cpp with ASan and UBSan, and fuzzes each parser for that long. The names that begin with
"robust-" fuzz the built program itself. Results are kept in build/parsers, and the next time goes on from them.
"""

import concurrent.futures
import contextlib
import ctypes
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import _fuzzers
import _runs

ROOT, ROBUST = _fuzzers.ROOT, _fuzzers.ROBUST
BUILD = Path(ROBUST).parent
WORK = BUILD / "parsers"
SEEDS = ROOT / "tests/bench/parsers/seeds"
FLAGS = ["-std=c++20", "-O1", "-gline-tables-only", "-fsanitize=fuzzer-no-link,address,undefined", "-fno-sanitize=vptr",
         "-D_GLIBCXX_ASSERTIONS", "-DTOML_HEADER_ONLY=0", "-DTOML_SHARED_LIB=1", "-I."]

# The rest is linked as the ordinary build left it.
INSTRUMENTED = """tests/bench/parsers/targets typevalues/c_* typevalues/dictionary typevalues/made_value typevalues/support
    typevalues/toml_file typevalues/streams/grammar targets/condition* targets/*_reader targets/profile targets/signature
    targets/suite targets/faults/* targets/models/* targets/machines/[bfmr]* targets/import/document
    targets/utilities/catalogue reports/case_plan reports/packing reports/tables reports/baseline classifiers/batch
    classifiers/target_cases classifiers/program_site sandbox/elf_file injectors/calls/diagnostics
    injectors/fuzz/code_map injectors/fuzz/delivery""".split()


def build():
    sources = [path.relative_to(ROOT) for pattern in INSTRUMENTED for path in sorted(ROOT.glob(pattern + ".cpp"))]
    objects = [WORK / (str(source).replace("/", "-") + ".o") for source in sources]
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda source, output: subprocess.run(
            ["ccache", _fuzzers.clang("clang++"), *FLAGS, "-c", source, "-o", output], cwd=ROOT, check=True), sources, objects))
    link = subprocess.check_output(["ninja", "-t", "commands", "robust"], cwd=BUILD, text=True).splitlines()[-1].split()
    libraries = [word for word in link if word.startswith("-l") or word.endswith(".a") or ".so" in word]
    subprocess.run([_fuzzers.clang("clang++"), "-fsanitize=fuzzer,address,undefined", *objects, *libraries, "-o", WORK / "targets"],
                   cwd=BUILD, check=True)


def unpacked(frame):
    zstd = ctypes.CDLL("libzstd.so.1")
    into = ctypes.create_string_buffer(1 << 20)
    return into[:zstd.ZSTD_decompress(into, ctypes.c_size_t(len(into)), frame, ctypes.c_size_t(len(frame)))]


def seeds(sample):
    def files(pattern, largest=6000):
        return [path.read_bytes() for path in sorted(ROOT.glob(pattern)) if path.stat().st_size < largest]

    def own(name):
        return [(SEEDS / f"{name}.toml").read_bytes()]

    with contextlib.closing(sqlite3.connect(sample)) as database:
        batches = [unpacked(cases) for cases, in database.execute("SELECT cases FROM batches")]
    subprocess.run(["cc", "-shared", "-s", "-O1", "-Wl,-z,noseparate-code", ROOT / "tests/sandbox/greeting.c", "-o", WORK / "small.so"],
                   check=True)
    return {
        "condition": [b"!s.null && n * 2 < s.size => s[n] in ['a', 0x1f] ? old(*s) : sizeof(struct a *) + F(result->b, \"c\")"],
        "suite": own("suite"), "machine": own("machine"),
        "dictionary": files("typevalues/*.toml", 3000), "profile": own("profile"),
        "support": files("typevalues/c/*.h", 2500), "grammar": files("typevalues/streams/grammars/*.toml"),
        "batch": batches, "results": [bytes([column, 1]) + batches[0] for column in range(80)],
        "elf": [(WORK / "small.so").read_bytes()], "import": own("suite"),
        "texts": [b"text(a%20{9})", b"real(0.5)", b"1 2 ab0 1 1 c", b"a.c:1:2: error: 'x' undeclared\na.o: b\\ c d",
                  b"a.c:3:4: runtime error: b 1\nSUMMARY: AddressSanitizer: SEGV /a.c:1:2 in f"],
        "scenario": files("targets/faults/scenarios/*.toml"), "faults": files("targets/faults/families/*.toml"),
        "catalogue": files("targets/utilities/*.toml"), "model": own("model"), "plan": own("plan"),
        "accepted": [b"tested 10\naccept 0123456789 4  # why\r\n"],
        "robust-suite": own("suite") + own("machine"), "robust-profile": own("profile"),
        "robust-results": [sample.read_bytes()]}


def command_for(name, sample):
    programs = {"robust-suite": ["list", "@@.toml", "--clauses"], "robust-results": ["report", "@@", "--format", "html"],
                "robust-profile": ["list", SEEDS / "suite.toml", "--os-profile", "@@.toml"]}
    if name in programs:
        return ["--read", ROOT, "--", ROBUST, *programs[name]]
    return ["--read", ROOT, "--env", f"CHECKOUT={ROOT}", "--env", f"SAMPLE={sample}", "--env", f"PARSER={name}",
            "--memory", "2G", "--", WORK / "targets"]


def main():
    seconds = sys.argv[1] if len(sys.argv) > 1 else "10"
    WORK.mkdir(exist_ok=True)
    build()
    sample = WORK / "sample.db"
    subprocess.run([ROBUST, "run", "posix", "--only", "fdopendir,strlen", "-o", sample, "--overwrite"], check=True, capture_output=True)
    # A seed that is refused would lead nowhere.
    for words in (["list", SEEDS / "suite.toml", "--os-profile", SEEDS / "profile.toml"], ["list", SEEDS / "machine.toml"],
                  ["plan", SEEDS / "model.toml"]):
        subprocess.run([ROBUST, *words], check=True, stdout=subprocess.DEVNULL)
    sample.chmod(0o644)
    print(f"{'parser':16}{'runs':>10}{'defects':>9}")
    defects, untried = 0, []
    for name, inputs in seeds(sample).items():
        if len(sys.argv) > 2 and name not in sys.argv[2:]:
            continue
        folder, results, earlier = WORK / "seeds", WORK / f"{name}.db", WORK / f"{name}-before.db"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for number, content in enumerate(inputs):
            (folder / str(number)).write_bytes(content)
        start = ["--baseline", results.replace(earlier)] if results.exists() else ["--seeds", folder]
        subprocess.run([ROBUST, "fuzz", "--for", f"{seconds}s", "--hang-after", "10s", "-o", results, *start,
                        *command_for(name, sample)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        report = _runs.report(results)
        print(f"{name:16}{report['totals']['cases']:10}{len(report['findings']):9}", flush=True)
        for finding in report["findings"]:
            print(f"  robust show {results} {finding['id']}  # {finding['detail'][:100]}")
        defects += len(report["findings"])
        if report["totals"]["cases"] == 0:
            untried.append(name)
    if untried:
        sys.exit(f"no time was left to search {', '.join(untried)}: give more seconds")
    sys.exit(1 if defects else 0)


main()
