"""Puts a whole run's figures between the markers of performance.md, and draws performance.svg.

A marker names groups, each with the number of its first rows to show if not all: `<!-- bench stdin process:1 -->`.
"""

import argparse
import json
import re
import sys
from pathlib import Path

from chart import chart
from rows import FIGURE_HEADINGS, Row, table

MARKED = re.compile(r"(<!-- bench ([\w :]+) -->).*?(<!-- end -->)", re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("docs", type=Path)
    options = parser.parse_args()
    if not options.results.exists():
        sys.exit("bench-docs: no whole run has been kept; run make bench SYMCACHE=PATH")

    results = json.loads(options.results.read_text())
    rows = {group: [Row(**fields) for fields in group_rows] for group, group_rows in results["groups"].items()}

    def chosen(name: str) -> list[Row]:
        group, _, count = name.partition(":")
        return rows[group][:int(count) if count else None]

    def content(names: str) -> str:
        if names == "machine":
            return str(results["machine"])
        return f"\n\n{table([row for name in names.split() for row in chosen(name)], FIGURE_HEADINGS)}\n"

    page = options.docs / "performance.md"
    page.write_text(MARKED.sub(lambda match: f"{match[1]}{content(match[2])}{match[3]}", page.read_text()))
    page.with_suffix(".svg").write_text(chart([row for group in rows.values() for row in group if row.chart_label]))


if __name__ == "__main__":
    main()
