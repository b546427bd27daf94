"""Real clients of addr2line, with the drop-in and with binutils."""

import os
import sys
from pathlib import Path
from typing import Iterator

from crash_logs import decode_stacktrace
from measure import Command, medians, output_of
from rows import Row
from workspace import Workspace

BINUTILS = "the same with binutils"


def client_rows(space: Workspace) -> Iterator[Row]:
    cache = space.scratch / "first-use"
    drop_in = {"PATH": output_of("symq", "--shim-dir") + os.pathsep + os.environ["PATH"],
               "SYMQ_DB": str(space.vmlinux.database), "XDG_CACHE_HOME": str(cache)}
    ours, theirs = medians(space.size(3), decode_stacktrace(space, **drop_in).seconds, decode_stacktrace(space).seconds)
    yield Row("`decode_stacktrace.sh` on a panic, with the drop-in", ours, BINUTILS, theirs, is_speedup=True)

    # Started by its path, perf puts its own folder, and so binutils, first in PATH. `env` starts it by its name.
    perf: list[str | Path] = ["env", "perf", "--buildid-dir", space.scratch / "perf-cache"]
    profile = space.scratch / "perf.data"
    output_of(*perf, "record", "--event=cpu-clock:u", "--freq=1000", "--output", profile, "--",
              "symdb", "index", space.vmlinux.file.path, space.scratch / "profiled.symq")
    report = [*perf, "report", "--input", profile, "--stdio", "--sort=srcline"]
    first, later, theirs = medians(space.size(3), Command(report, environment=drop_in, fresh_folder=cache).seconds,
                                   Command(report, environment=drop_in).seconds, Command(report).seconds)
    if not cache.exists():
        sys.exit("bench: perf did not run the drop-in; a current one needs `perf config addr2line.style=addr2line`")
    yield Row("`perf report --sort srcline`, with the drop-in", later, BINUTILS, theirs, is_speedup=True)
    yield Row("The same on first use, which indexes each file", first, BINUTILS, theirs, is_speedup=True)
