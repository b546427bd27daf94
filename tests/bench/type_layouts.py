"""A structure's layout, as a whole process."""

import sys
from typing import Iterator

from measure import Command, medians, output_of, warm
from rows import Row
from workspace import Workspace


def type_rows(space: Workspace) -> Iterator[Row]:
    vmlinux = warm(space.vmlinux.file.path)
    ours = Command(["symq", "--db", space.kernel_database, "--type", "struct inode"])
    peers = {"`pahole -F dwarf -C`": Command(["pahole", "-F", "dwarf", "-C", "inode", vmlinux]),
             "gdb's `ptype /o`": Command(["gdb", "-nx", "-batch", "-ex", "ptype /o struct inode", vmlinux])}
    if not all("i_mapping" in output_of(*command.arguments) for command in [ours, *peers.values()]):
        sys.exit("bench: struct inode is not found, so its time means nothing")
    symq, *theirs = medians(space.size(5), ours.seconds, *(peer.seconds for peer in peers.values()))
    for name, time in zip(peers, theirs):
        yield Row("The layout of `struct inode`", symq, name, time, is_speedup=True, target=50, aim=200)
