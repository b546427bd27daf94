"""Every thread's stack from a core, with lines and inlined calls."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Iterator

from measure import Command, medians, output_of
from rows import Row, quantity
from workspace import REPOSITORY, Workspace


def make_core(program: Path, way: str) -> Path:
    """gdb writes it, so that the machine's core_pattern does not matter."""
    core = program.with_name(f"{way}.core")
    output_of("gdb", "-q", "-batch", "-nx", "--readnever", "-ex", f"run {way}", "-ex", f"gcore {core}", program)
    return core


def core_rows(space: Workspace) -> Iterator[Row]:
    program, database = space.scratch / "crash", space.scratch / "cores.db"
    output_of("gcc", "-g", "-O2", REPOSITORY / "fixtures/core/crash.c", "-o", program)
    output_of("symdb", "--db", database, "add", program, *re.findall(r"/\S+/libc\.so\.6", output_of("ldd", program)))
    report: list[str | Path] = ["symq", "--db", database, "--report"]

    core = make_core(program, "threads")
    peer: list[str | Path] = ["eu-stack", "-i", "-s", "-n", "0", "--core", core, "--executable", program]
    stacks = json.loads(output_of(*report, "--json", core))["stacks"]
    addresses = [int(location["query"], 16) for stack in stacks for location in stack["locations"]]
    if set(addresses) != {int(word, 16) for word in re.findall(r"^#\d+ +(0x\w+)", output_of(*peer), re.MULTILINE)}:
        sys.exit(f"bench: symq and eu-stack find other frames in {core}, so their times mean nothing")
    ours, theirs = medians(space.size(31, 3), Command([*report, core]).seconds, Command(peer).seconds)
    yield Row(f"Report a core of {len(stacks)} threads and {len(addresses)} frames", ours, "`eu-stack -i -s`", theirs,
              is_speedup=True, target=10, aim=40, chart_label="Stacks of a core")

    core = core if space.quick else make_core(program, "large")
    yield Row(f"Peak memory for a core of {quantity(core.stat().st_size, 'bytes')}", Command([*report, core]).memory(),
              "the budget", 30e6, unit="bytes", target=1)
    os.remove(core)
