"""The share of generated interface faults that a run catches as a new defect of the faulty function.

    scripts/bench mutation [GLOB,...] [OPTION OF `robust run`...]
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import _mutants
import _runs


def main():
    arguments = sys.argv[1:]
    globs = arguments.pop(0).split(",") if arguments and not arguments[0].startswith("-") else []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        results = folder / "results"
        options = ["--timeout", "300ms", *arguments]
        _runs.run(results, *options, only=globs)
        clean = _runs.report(results)
        known = {finding["id"] for finding in clean["findings"] if finding["defect"]}
        header_of = {target["name"]: target["header"] for target in clean["targets"] if target["cases"] > 0}
        headers = set(header_of.values())
        functions = _mutants.prototypes(folder, headers, header_of)
        library = _mutants.build(folder, headers, functions)

        def mutate(names, fault, output, announce):
            _runs.run(results, *options, "--preload", library, "--env", f"MUTATION={fault}{output}{announce}", only=names)

        passes = defaultdict(set)
        for function in functions.values():
            for mutant in function.mutants():
                passes[mutant].add(function.name)
        caught, survivors, inert = Counter(), defaultdict(list), 0
        for (fault, output), names in sorted(passes.items()):
            mutate(names, fault, output, 0)
            findings = _runs.report(results)["findings"]
            found = {finding["target"] for finding in findings if finding["defect"] and finding["id"] not in known}
            caught.update(header_of[name] for name in found)
            changed = defaultdict(set)
            if names - found:
                mutate(names - found, fault, output, 1)
                for target, _, expected, _, outcome in _runs.cases(results):
                    if outcome in ("SIGILL", "SIGTRAP"):
                        changed[target].add(expected)
            inert += len(names - found) - len(changed)
            for name, expectations in changed.items():
                what = _mutants.FAULTS[fault] + (f" {output + 1}" if fault >= 3 else "")
                survivors[header_of[name]].append((name, what, expectations == {"undefined"}))

    for header in sorted(set(caught) | set(survivors)):
        total = caught[header] + len(survivors[header])
        print(f"{header:18} {caught[header]:4} of {total:4}  {caught[header] / total:6.1%}")
        for name, what, only_undefined in sorted(survivors[header]):
            print(f"    {name}: {what}{' (in undefined calls alone)' * only_undefined}")
    missed = [only_undefined for listed in survivors.values() for _, _, only_undefined in listed]
    total = caught.total() + len(missed)
    print(f"mutation score: {caught.total()} of {total}, {caught.total() / total:.1%}, in {len(functions)} functions")
    print(f"{sum(missed)} survivors change undefined calls alone; {inert} more mutants change no call and are left out")


main()
