#!/usr/bin/env python3
"""fail_each.py LIBRARY QUERY SYMDB_ARGUMENT...: makes each open, read and map of one command fail in turn.

The database is $SYMQ_DB, and LIBRARY is faults.so. What the database knew before the command and still knows after it
must be there after each failure too: the answers to QUERY, their lines, and the records of sources. Running the command
again must then give the indexes that an undisturbed run gives.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

LIBRARY, QUERY, *ARGUMENTS = sys.argv[1:]
DATABASE = Path(os.environ["SYMQ_DB"])
ORIGINAL = Path("original")
COUNTER = Path("calls").resolve()
ERRORS = {"open": "EACCES", "read": "EIO", "map": "ENOMEM"}


def symdb(**faults: str) -> subprocess.CompletedProcess[str]:
    COUNTER.write_bytes(b"")
    settings = {"LD_PRELOAD": LIBRARY, "FAULT_COUNTER": str(COUNTER),
                "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0", **faults}
    return subprocess.run(["symdb", *ARGUMENTS], env={**os.environ, **settings}, capture_output=True, text=True)


def knowledge() -> set[str]:
    output = subprocess.run(["symq", "--json", QUERY], check=True, stdout=subprocess.PIPE).stdout
    known = set()
    for answer in json.loads(output)["answers"]:
        known |= {f"{answer['object']['id']} {fact}" for fact in [answer["symbol"]["name"], *answer["frames"]]}
    with closing(sqlite3.connect(f"file:{DATABASE}/catalog.sqlite?immutable=1", uri=True)) as catalog:
        return known | {str(row) for row in catalog.execute("SELECT id, path, member, package FROM sources")}


def contents(pattern: str) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in DATABASE.glob(pattern)}


def state() -> dict[Path, bytes]:
    return contents("catalog.sqlite") | contents("objects/*/*")


def reset() -> None:
    shutil.rmtree(DATABASE)
    shutil.copytree(ORIGINAL, DATABASE)


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"symdb {' '.join(ARGUMENTS)}: {complaint}")


def main() -> None:
    shutil.copytree(DATABASE, ORIGINAL)
    untouched, kept = state(), knowledge()
    require(symdb().returncode == 0, "it fails with no fault")
    finished = contents("objects/*/*")
    kept &= knowledge()
    require(kept, "nothing is known both before and after it")
    for call, error in ERRORS.items():
        reset()
        symdb(FAULT_CALLS=call)
        count = COUNTER.stat().st_size
        require(count, f"no {call} was counted")
        for number in range(1, count + 1):
            reset()
            result = symdb(FAULT_CALLS=call, FAULT_AT=str(number), FAULT_DOES=error)
            where = f"at {call} {number}, with status {result.returncode} and {result.stderr!r}"
            require(result.returncode == 0 or result.returncode in (1, 2) and result.stderr, f"no report {where}")
            require("damaged" not in result.stderr, f"a sound file is called damaged {where}")
            if result.returncode and state() == untouched:
                continue
            require(kept <= knowledge(), f"knowledge is lost {where}")
            if result.returncode:
                require(symdb().returncode == 0, f"a second run fails after a fault {where}")
            require(contents("objects/*/*") == finished, f"the indexes differ after a fault {where}")


main()
