"""Against Sentry's SymCache: lookups, indexing on one core, and size."""

import os
import re
import sys
from functools import partial
from typing import Iterator

from lookup import random_addresses, time_lookups
from measure import Command, medians, output_of, warm
from rows import Row
from workspace import Subject, Workspace, write_addresses

PEER = "SymCache"


def lowest_load_address(subject: Subject) -> int:
    """What SymCache counts addresses from."""
    headers = output_of("readelf", "--segments", "--wide", subject.file.path)
    return int(re.findall(r"^ *LOAD +\S+ +(\S+)", headers, re.MULTILINE)[0], 16)


def subject_rows(space: Workspace, subject: Subject, size_target: float, size_aim: float) -> Iterator[Row]:
    library, cache, database = str(space.symcache), space.scratch / "symcache", space.scratch / "timed.db"
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    add = Command([*one_core, "symdb", "--db", database, "add", "-j1", warm(subject.file.path)], fresh_folder=database)
    convert = Command([*one_core, "symcache", library, "convert", subject.file.path, cache])
    indexing, converting = medians(space.size(3), add.seconds, convert.seconds)

    addresses, base = random_addresses(subject, space.size(600_000, 200_000)), lowest_load_address(subject)
    ours = write_addresses(space.scratch / "addresses", addresses)
    theirs = write_addresses(space.scratch / "offsets", [address - base for address in addresses if address >= base])
    single, batch, peer = medians(space.size(5),
                                  partial(time_lookups, "symq_lookup", "single", subject.index, ours),
                                  partial(time_lookups, "symq_lookup", "batch", subject.index, ours),
                                  partial(time_lookups, "symcache", library, "lookup", cache, theirs))
    yield Row(f"One {subject.name} address, all frames", single, PEER, peer, is_speedup=True, target=10, aim=15,
              chart_label=f"One lookup in {subject.name}")
    yield Row("The same through the batch call", batch, PEER, peer, is_speedup=True, target=16, aim=25)
    yield Row(f"Index {subject.name}, one core", indexing, PEER, converting, is_speedup=True, target=2, aim=3,
              chart_label=f"Index {subject.name}")
    yield Row("The index's size, with call sites and unwind rules", subject.whole_index.stat().st_size, PEER,
              cache.stat().st_size, unit="bytes", target=size_target, aim=size_aim)


def symcache_rows(space: Workspace) -> Iterator[Row]:
    if not space.symcache:
        sys.exit("bench: this group needs SYMCACHE=PATH, the `_lowlevel__lib.so` of Python's `symbolic` package")
    yield from subject_rows(space, space.vmlinux, 0.5, 0.39)
    yield from subject_rows(space, space.libceph, 0.65, 0.56)
