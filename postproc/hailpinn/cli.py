"""The command `hailpinn report`."""

import argparse
import gc
import os
import sys
from pathlib import Path

from hailpinn.damage import check_whole
from hailpinn.report import FORMATS, MOST_CHOSEN, Report
from hailpinn.results import InputError, load

MOST_PROCESSES = 8


def parse(words: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "hailpinn report",
        description="Turns a results file into one self-contained HTML page.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("file", type=Path, metavar="FILE.h5")
    add("-o", "--output", type=Path, metavar="REPORT.html", help="by default FILE.html, beside it")
    add(
        "--run",
        type=int,
        nargs="+",
        action="extend",
        default=[],
        metavar="N",
        help=f"draw these runs (at most {MOST_CHOSEN}), in place of a sample",
    )
    add("--export", type=Path, metavar="FOLDER", help="also save each figure and table there")
    add(
        "--format",
        nargs="+",
        action="extend",
        choices=FORMATS,
        help="which of them to export; by default all",
    )
    options = parser.parse_args(words)
    if options.format and not options.export:
        parser.error("--format needs --export")
    return options


def check_output(output: Path, source: Path) -> None:
    # A slip such as `-o results.h5` must cost nothing.
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the name of a report must end in .html")
    if output.exists() and output.samefile(source):
        raise InputError(f"{output}: is the results file itself; name another with -o")
    if not output.parent.is_dir():
        raise InputError(f"{output}: the folder {output.parent} does not exist")


def main(words: list[str] | None = None) -> int:
    options = parse(words)
    # Matplotlib makes millions of small objects, and collecting often took a sixth of the time.
    gc.set_threshold(500_000)
    try:
        check_whole(options.file)
        with load(options.file) as results:
            output = options.output or options.file.with_suffix(".html")
            check_output(output, options.file)
            cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
            report = Report(results, options.run, min(cores, MOST_PROCESSES))
            if options.export:
                report.export(options.export, options.format or FORMATS)
            report.save(output)
    except (InputError, OSError) as error:
        print(f"hailpinn: {error}", file=sys.stderr)
        return 2
    for fault in report.faults:
        print(f"hailpinn: {fault}", file=sys.stderr)
    print(f"report in {output}", file=sys.stderr)
    return 1 if report.faults else 0
