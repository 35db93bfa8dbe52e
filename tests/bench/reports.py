"""Times every rendering of a full run, and drives the HTML page in Chromium.

scripts/bench reports [--screenshots DIR] [RESULTS...] takes up to four results in place of a new full run.
"""

import argparse
import itertools
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time

from _browser import Browser

ROBUST = os.environ["ROBUST"]


def best_of_three(action):
    times = []
    for _ in range(3):
        start = time.monotonic()
        action()
        times.append(time.monotonic() - start)
    return min(times)


def render(name, arguments, output):
    def once():
        with open(output, "wb") as file:
            subprocess.run([ROBUST, *arguments], stdout=file, check=True)

    print(f"{name:<28}{best_of_three(once):6.2f} s {output.stat().st_size / 1e6:8.1f} MB")


def check(what, holds):
    print(f"  {'ok' if holds else 'FAILED'}: {what}")
    return bool(holds)


def use_by_keyboard(browser, target):
    """Yields whether each step did what it should."""
    def tab_to(selector):
        for _ in range(400):
            browser.press("Tab")
            if browser.evaluate(f"document.activeElement.matches('{selector}')"):
                return
        sys.exit(f"Tab does not reach {selector}")

    def names():
        return browser.evaluate("[...document.querySelectorAll('#targets tbody th')].map((one) => one.innerText)")

    if browser.evaluate("!!document.querySelector('#defects summary')"):
        tab_to("#defects summary")
        browser.press("Enter")
        yield check("a defect opens", browser.evaluate("!!document.querySelector('#defects [open] dl')"))
    tab_to("#targets thead button")
    browser.press("Enter")
    yield check("the table sorts by name", names() and names() == sorted(names()))
    browser.evaluate("document.querySelector('[type=search]').focus()")
    browser.call("Input.insertText", text=target)
    yield check("the search finds a function", names() and all(target.lower() in name.lower() for name in names()))
    tab_to("#targets tbody button")
    for _ in range(names().index(target)):
        browser.press("Tab")
    browser.press("Enter")
    yield check("it opens to its grid", browser.evaluate("!!document.querySelector('dialog[open] .grid .cell')"))
    browser.press("Escape")
    yield check("Escape leads back to it", browser.evaluate("document.activeElement.innerText") == target)
    browser.evaluate("data.targets.forEach((one) => showTarget(one.name))")
    yield check("every function opens without an error", not browser.seen("Runtime.exceptionThrown", "Log.entryAdded"))
    yield check("the page loads nothing else", len(browser.seen("Network.requestWillBeSent")) == 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshots", type=pathlib.Path)
    parser.add_argument("results", nargs="*", type=pathlib.Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        runs = given.results or [folder / "full.db"]
        if not given.results:
            subprocess.run([ROBUST, "run", "posix", "-o", runs[0]], stdout=subprocess.DEVNULL, check=True)
        for form in ("text", "json", "csv", "junit", "tap", "html"):
            render(f"report --format {form}", ["report", runs[0], "--format", form], folder / f"report.{form}")
        render("report --cases", ["report", runs[0], "--cases"], folder / "cases.csv")
        four = list(itertools.islice(itertools.cycle(runs), 4))
        for form in ("text", "json", "html"):
            render(f"compare 4 --format {form}", ["compare", *four, "--format", form], folder / f"compare.{form}")
        report = json.loads((folder / "report.json").read_text())
        print(f"results: {runs[0].stat().st_size / 1e6:.1f} MB for {report['totals']['cases']:,} cases,",
              f"{len(report['targets']):,} functions and {len(report['findings']):,} findings")

        shared = {target["name"] for target in json.loads((folder / "compare.json").read_text())["targets"]}
        target = next(one["target"] for one in report["findings"] if one["target"] in shared and one["when"] != "always")
        steps = []
        with Browser() as browser:
            for page in (folder / "report.html", folder / "compare.html"):
                print(f"{page.name + ' opens in':<28}{best_of_three(lambda: browser.open(page.as_uri())):6.2f} s")
                steps += use_by_keyboard(browser, target)
                for scheme, (view, place) in itertools.product(
                        ("light", "dark") if given.screenshots else (), {"top": "", "function": f"#={target}"}.items()):
                    browser.open(page.as_uri() + place, scheme)
                    browser.screenshot(given.screenshots / f"{page.stem}-{view}-{scheme}.png")
        return 0 if all(steps) else 1


sys.exit(main())
