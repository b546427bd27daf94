"""Decoding a real panic and a log of 1 GB, and grouping many panics."""

import os
import sys
from pathlib import Path
from typing import Iterator

from measure import Command, medians, output_of, warm
from rows import Row, quantity
from workspace import Workspace, corpus

CHATTER = b"[  812.402114] eth0: renamed from veth5c1d2e7, link becomes ready after 3 tries\n" * 500


def decode_stacktrace(space: Workspace, **environment: str) -> Command:
    script = corpus("kernel-scripts") / "decode_stacktrace.sh"
    return Command([script, warm(space.vmlinux.file.path)], space.panic_log, environment)


def long_log(space: Workspace, size: int) -> Path:
    """The panic again and again, among ordinary lines."""
    path, stretch = space.scratch / "long.log", CHATTER + space.panic_log.read_bytes()
    with path.open("wb") as log:
        log.writelines([stretch] * (size // len(stretch) + 1))
    return path


def group_command(space: Workspace, count: int) -> list[str | Path]:
    """For a folder of that many copies of the panic."""
    folder, panic = space.scratch / f"panics-{count}", space.panic_log.read_bytes()
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.log").write_bytes(panic)
    command: list[str | Path] = ["symq", "--db", space.kernel_database, "--group", folder]
    if output_of(*command).split()[:2] != [str(count), "sysrq_handle_crash"]:
        sys.exit(f"bench: {folder} is not one group, so its time means nothing")
    return command


def decode_rows(space: Workspace) -> Iterator[Row]:
    decode: list[str | Path] = ["symq", "--db", space.kernel_database, "--decode"]
    if "drivers/tty/sysrq.c:" not in output_of(*decode, space.panic_log):
        sys.exit(f"bench: {space.panic_log} is not decoded, so its time means nothing")
    ours, empty = medians(space.size(101, 11), Command([*decode, space.panic_log]).seconds,
                          Command(["floor_empty"]).seconds)
    yield Row("Decode a panic", ours, "an empty C program", empty, target=12)
    (script_seconds,) = medians(space.size(3), decode_stacktrace(space).seconds)
    yield Row("The same", ours, "`decode_stacktrace.sh`", script_seconds, is_speedup=True)

    size = space.size(10**9, 10**8)
    short, long = (Command(decode, long_log(space, length)).run() for length in (10**7, size))
    os.remove(space.scratch / "long.log")
    yield Row(f"Peak memory for a log of {quantity(size, 'bytes')}", long.memory, "a log of 10 MB", short.memory,
              unit="bytes", target=1.25)

    count = space.size(10_000, 1000)
    few, many = (Command(group_command(space, files)) for files in (count // 10, count))
    yield Row(f"Group {count:,} panics, a file each", medians(space.size(3), many.seconds)[0],
              "`decode_stacktrace.sh` on one", script_seconds, target=1)
    yield Row("Its peak memory", many.memory(), f"that for {count // 10:,}", few.memory(), unit="bytes", target=1.25)
