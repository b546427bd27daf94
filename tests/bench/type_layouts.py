"""A structure's layout, as a whole process."""

import sys
from typing import Iterator

from measure import Command, medians, output_of, warm
from rows import Row
from workspace import Workspace

PAHOLE = "`pahole -F dwarf -C`"


def commands_for(space: Workspace, name: str) -> tuple[Command, Command]:
    ours = Command(["symq", "--db", space.kernel_database, "--type", f"struct {name}"])
    pahole = Command(["pahole", "-F", "dwarf", "-C", name, warm(space.vmlinux.file.path)])
    if f"struct {name} {{" not in output_of(*pahole.arguments):
        sys.exit(f"bench: pahole does not find struct {name}, so its time means nothing")
    return ours, pahole


def type_rows(space: Workspace) -> Iterator[Row]:
    """pahole stops at the first unit that defines the type. gdb first indexes all units, whatever the type."""
    symq, pahole = medians(space.size(21), *(command.seconds for command in commands_for(space, "inode")))
    yield Row("The layout of `struct inode`, from the first units", symq, PAHOLE, pahole, is_speedup=True, target=50,
              aim=200)

    ptype = Command(["gdb", "-nx", "-batch", "-ex", "ptype /o struct tcp_sock", space.vmlinux.file.path])
    symq, pahole, gdb = medians(space.size(3),
                                *(command.seconds for command in [*commands_for(space, "tcp_sock"), ptype]))
    yield Row("That of `struct tcp_sock`, from a later unit", symq, PAHOLE, pahole, is_speedup=True, target=50, aim=200)
    yield Row("The same", symq, "gdb's `ptype /o`", gdb, is_speedup=True, target=50, aim=200)
