"""Puts the kept results between each group's markers in performance.md, and draws performance.svg."""

import argparse
import json
import re
import sys
from pathlib import Path

from chart import chart
from rows import Row, table

MARKED = re.compile(r"(<!-- bench (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("docs", type=Path)
    options = parser.parse_args()

    page = options.docs / "performance.md"
    files = {group: options.results / f"{group}.json" for _, group, _ in MARKED.findall(page.read_text())}
    if missing := [group for group, file in files.items() if not file.exists()]:
        sys.exit(f"bench-docs: results are missing; run make bench ONLY='{' '.join(missing)}'")
    rows = {group: [Row(**fields) for fields in json.loads(file.read_text())] for group, file in files.items()}
    page.write_text(MARKED.sub(lambda match: f"{match[1]}\n{table(rows[match[2]])}\n{match[3]}", page.read_text()))
    page.with_suffix(".svg").write_text(chart([row for group in rows.values() for row in group if row.chart_label]))


if __name__ == "__main__":
    main()
