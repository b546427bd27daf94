"""Against Sentry's SymCache: lookups, indexing on one core, and size."""

import os
import re
import sys
from functools import partial
from pathlib import Path
from typing import Iterator

from indexing import Bounds
from lookup import random_addresses, time_lookups
from measure import Command, medians, output_of, warm
from rows import Row
from workspace import Subject, Workspace, write_addresses

PEER = "SymCache"


def lowest_load_address(subject: Subject) -> int:
    """What SymCache counts addresses from."""
    headers = output_of("readelf", "--segments", "--wide", subject.file.path)
    return int(re.findall(r"^ *LOAD +\S+ +(\S+)", headers, re.MULTILINE)[0], 16)


def lookup_rows(space: Workspace, subject: Subject, cache: Path) -> Iterator[Row]:
    addresses, base = random_addresses(subject, space.size(600_000, 200_000)), lowest_load_address(subject)
    ours = write_addresses(space.scratch / "addresses", addresses)
    theirs = write_addresses(space.scratch / "offsets", [address - base for address in addresses if address >= base])
    single, batch, peer = medians(space.size(5),
                                  partial(time_lookups, "symq_lookup", "single", subject.index, ours),
                                  partial(time_lookups, "symq_lookup", "batch", subject.index, ours),
                                  partial(time_lookups, "symcache", str(space.symcache), "lookup", cache, theirs))
    yield Row(f"One {subject.name} address, all frames", single, PEER, peer, is_speedup=True, target=12, aim=20,
              chart_label=f"One lookup in {subject.name}")
    yield Row("The same through the batch call", batch, PEER, peer, is_speedup=True, target=25, aim=40)


def subject_rows(space: Workspace, subject: Subject, size: Bounds, lean_size: Bounds) -> Iterator[Row]:
    cache, database = space.scratch / "symcache", space.scratch / "timed.db"
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    add = Command([*one_core, "symdb", "--db", database, "add", "-j1", warm(subject.file.path)], fresh_folder=database)
    add_lean = Command([*add.arguments, "--lean"], fresh_folder=database)
    convert = Command([*one_core, "symcache", str(space.symcache), "convert", subject.file.path, cache])
    whole, lean, theirs = medians(space.size(5), add.seconds, add_lean.seconds, convert.seconds)
    their_size = cache.stat().st_size

    yield from lookup_rows(space, subject, cache)
    yield Row(f"Index {subject.name} with types, variables and calls, one core", whole, PEER, theirs, is_speedup=True,
              target=1, aim=1.5, chart_label=f"Index {subject.name}")
    yield Row("The index's size", subject.index_size(), PEER, their_size, unit="bytes", **size._asdict())
    yield Row("The same with `--lean`", lean, PEER, theirs, is_speedup=True, target=2.5, aim=4,
              chart_label=f"Index {subject.name}, --lean")
    yield Row("The index's size", subject.index_size("--lean"), PEER, their_size, unit="bytes", **lean_size._asdict())


def symcache_rows(space: Workspace) -> Iterator[Row]:
    if not space.symcache:
        sys.exit("bench: this group needs SYMCACHE=PATH, the `_lowlevel__lib.so` of Python's `symbolic` package")
    yield from subject_rows(space, space.vmlinux, Bounds(0.8, 0.65), Bounds(0.5, 0.39))
    yield from subject_rows(space, space.libceph, Bounds(1, 0.8), Bounds(0.65, 0.56))
