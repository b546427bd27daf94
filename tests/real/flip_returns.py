#!/usr/bin/env python3
"""flip_returns.py ELF_DUMP: flips each of the low bits of each return address of the crashed stack, one at a time.

Prints how many flips gave another stack that is reliable and complete, and how many there were. The dump is changed
in place, and put back.
"""

import json
import mmap
import re
import subprocess
import sys

BITS = 16
# The bits above these may be a signature.
ADDRESS_BYTES = 6


def sure_frames(path: str) -> list[tuple[str, str]] | None:
    result = subprocess.run(["symq", "--report", "--json", path], capture_output=True, check=False)
    assert result.returncode in (0, 1), result.stderr
    stack = json.loads(result.stdout)["stacks"][0]
    is_sure = stack["complete"] and all(location["reliable"] for location in stack["locations"])
    return [(location["query"], location["role"]) for location in stack["locations"]] if is_sure else None


def main() -> None:
    path = sys.argv[1]
    right = sure_frames(path)
    assert right
    wrong = total = 0
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as dump:
        for address in sorted({query for query, role in right[1:] if role == "return"}):
            pattern = re.escape(int(address, 16).to_bytes(8, "little")[:ADDRESS_BYTES])
            places = [match.start() for match in re.finditer(pattern, dump)]
            for bit in range(BITS):
                for place in places:
                    dump[place + bit // 8] ^= 1 << bit % 8
                total += 1
                wrong += sure_frames(path) not in (None, right)
                for place in places:
                    dump[place + bit // 8] ^= 1 << bit % 8
    print(wrong, total)


main()
