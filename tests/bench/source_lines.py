"""From a source line to its code, as a whole process."""

import sys
from typing import Iterator

from lookup import random_addresses
from measure import Command, medians, output_of, warm
from rows import Row
from workspace import Workspace

SOURCE_LINE = "fs/read_write.c:582"
LINES = {"A line of a source file": SOURCE_LINE, "A line of a header": "include/linux/list.h:88"}


def line_rows(space: Workspace) -> Iterator[Row]:
    for work, line in LINES.items():
        ours = Command(["symq", "--db", space.kernel_database, line])
        theirs = Command(["gdb", "-nx", "-batch", "-ex", f"info line {line}", warm(space.vmlinux.file.path)])
        if " bytes" not in output_of(*ours.arguments) or "address 0x" not in output_of(*theirs.arguments):
            sys.exit(f"bench: {line} is not found, so its time means nothing")
        symq, gdb = medians(space.size(3), ours.seconds, theirs.seconds)
        yield Row(f"{work}, `{line}`", symq, "gdb's `info line`", gdb, is_speedup=True, target=20)
    line_time, address_time = medians(space.size(31, 3), *(
        Command(["symq", "--db", space.kernel_database, query]).seconds
        for query in (SOURCE_LINE, hex(random_addresses(space.vmlinux, 1)[0]))))
    yield Row(f"`{SOURCE_LINE}`", line_time, "one address", address_time, target=8, aim=3)
