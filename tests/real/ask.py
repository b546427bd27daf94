"""Asks symq about one object of the database in $SYMQ_DB."""

import json
import re
import subprocess
import sys
from typing import Any

Answer = dict[str, Any]

MAPPING_SYMBOL = re.compile(r"\$[atdx](\..*)?|\$xrv.*")


def names_of(answer: Answer) -> list[str]:
    symbol = answer["symbol"]
    return [name.split("@")[0] for name in [symbol["name"], *symbol["aliases"]]] if symbol else []


def ask_symq(build_id: str, queries: list[str]) -> list[list[Answer]]:
    """The answers to each query. Ends the program at an error, or at an answer that names a mapping symbol."""
    run = subprocess.run(["symq", "--json", "--no-demangle", "-e", build_id], input="\n".join(queries) + "\n",
                         text=True, capture_output=True)
    if run.returncode not in (0, 1):
        sys.exit(f"symq -e {build_id}: exit status {run.returncode}\n{run.stderr}")
    replies = [json.loads(line) for line in run.stdout.splitlines()]
    if [reply["query"] for reply in replies] != queries:
        sys.exit(f"symq -e {build_id}: the replies are not those to the queries")
    all_found = all(any(answer["status"] == "found" for answer in reply.get("answers", [])) for reply in replies)
    if run.returncode != (0 if all_found else 1):
        sys.exit(f"symq -e {build_id}: exit status {run.returncode} does not fit the answers")
    for reply in replies:
        if "error" in reply:
            sys.exit(f"symq -e {build_id} {reply['query']}: {reply['error']}")
        for answer in reply["answers"]:
            neighbours = [answer[field]["name"] for field in ("after", "owner") if answer.get(field)]
            if any(MAPPING_SYMBOL.fullmatch(name) for name in names_of(answer) + neighbours):
                sys.exit(f"symq -e {build_id} {reply['query']}: a mapping symbol in {answer}")
    return [reply["answers"] for reply in replies]
