#!/usr/bin/env python3
"""compare_values.py PEER REPORT: holds the values of `symq --report --full --json` against a debugger's.

PEER has a JSON line for each variable that the debugger could read as an integer or a pointer, as gdb_values.py and
drgn_values.py print them. Prints those that differ or are missing, then the counts. Exits with 1 if one differs.
"""

import json
import sys
from collections import defaultdict
from typing import Any

Key = tuple[int, int, int, str]


def values_of(report: Any) -> dict[Key, list[Any]]:
    """By thread, physical frame, depth of inlining and name. A block may hide a variable of the same name."""
    found: dict[Key, list[Any]] = defaultdict(list)
    for stack in report["stacks"]:
        seen: dict[int, int] = defaultdict(int)
        for location in stack["locations"]:
            address = int(location["query"], 16)
            seen[address] += 1
            frames = location["answers"][0]["frames"] if location["answers"] else []
            for depth, frame in enumerate(reversed(frames)):
                for variable in frame.get("variables", []):
                    found[stack["id"], address << 32 | seen[address], depth, variable["name"]].append(variable)
    return found


def is_same(ours: str, theirs: Any) -> bool:
    return ours in (theirs.get("enumerator"), str(theirs["value"]), hex(theirs["value"]))


def main() -> int:
    with open(sys.argv[2]) as file:
        ours = values_of(json.load(file))
    with open(sys.argv[1]) as file:
        peer = [json.loads(line[2:]) for line in file if line.startswith("@ ")]
    same = differing = 0
    for theirs in peer:
        variables = ours[theirs["thread"], theirs["pc"] << 32 | theirs["occurrence"], theirs["depth"], theirs["name"]]
        known = [variable["value"] for variable in variables if isinstance(variable["value"], str)]
        if any(is_same(value, theirs) for value in known):
            same += 1
            continue
        differs = len(known) == len(variables) > 0
        differing += differs
        print("DIFFERS" if differs else "missing", f"{theirs['function']}: {theirs['name']} = {theirs['value']:#x}:",
              *[variable["value"] or variable["note"] for variable in variables])
    print(f"{same} of {len(peer)} values, and {differing} differ")
    return int(differing > 0 or not peer)


if __name__ == "__main__":
    sys.exit(main())
