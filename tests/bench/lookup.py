"""Lookups: in process, from standard input, and as a whole process."""

import os
import random
import sys
from functools import partial
from pathlib import Path
from typing import Iterator

from elf import random_places
from measure import Command, Median, cached_pages, evict, medians, output_of, warm
from rows import Row, seconds
from workspace import Subject, Workspace, write_addresses

GSYM_LOOKUP = "`GsymReader::lookup`"
NAME_SIZE = 128  # as in symq_lookup.c


def random_addresses(subject: Subject, count: int) -> list[int]:
    return [place.address for place in random_places([subject.file], count)]


def time_lookups(*command: str | Path) -> float:
    each, frames = map(float, output_of(*command).split())
    if frames < 0.9:
        sys.exit(f"bench: {command[0]} found only {frames} frames a query, so its time means nothing")
    return each


def time_floor(index: Path, addresses: Path) -> float:
    return float(output_of("floor_reads", index, addresses).split()[0])


def write_names(space: Workspace, subject: Subject, count: int) -> Path:
    names = [function.name.encode() for function in subject.file.functions if len(function.name) < NAME_SIZE]
    path = space.scratch / "names"
    path.write_bytes(b"".join(name.ljust(NAME_SIZE, b"\0") for name in random.Random(1).choices(names, k=count)))
    return path


def in_process(space: Workspace, subject: Subject) -> list[float]:
    """Seconds a lookup: singly, in batches, on two threads, by name, through GSYM, and the floor."""
    count = space.size(600_000, 200_000)
    addresses = write_addresses(space.scratch / "addresses", random_addresses(subject, count))
    return medians(
        space.size(5),
        *(partial(time_lookups, "symq_lookup", mode, subject.index, addresses)
          for mode in ("single", "batch", "threads")),
        partial(time_lookups, "symq_lookup", "names", subject.index, write_names(space, subject, count)),
        partial(time_lookups, "gsym_lookup", subject.gsym, addresses),
        partial(time_floor, subject.index, addresses))


def from_stdin(space: Workspace, subject: Subject, count: int) -> Row:
    ours, theirs = space.scratch / "symq-input", space.scratch / "gsym-input"
    addresses = random_addresses(subject, count)
    gsym = os.path.relpath(subject.gsym)
    ours.write_text("".join(f"{address:#x}\n" for address in addresses))
    theirs.write_text("".join(f"{address:#x} {gsym}\n" for address in addresses))
    symq, peer = medians(space.size(3),
                         Command(["symq", "--db", subject.database, "-e", subject.file.build_id], ours).seconds,
                         Command(["llvm-gsymutil-19", "--addresses-from-stdin"], theirs).seconds)
    return Row(f"{count:,} addresses of {subject.name} from stdin, as text", symq,
               "`llvm-gsymutil --addresses-from-stdin`", peer, is_speedup=True)


def lookup_rows(space: Workspace) -> Iterator[Row]:
    single, batch, threads, names, gsym, one_read = in_process(space, space.vmlinux)
    floor = f"one random read among many: {seconds(one_read)}"
    yield Row("One vmlinux address, all frames", single, GSYM_LOOKUP, gsym, is_speedup=True, target=10, aim=15,
              floor=floor)
    yield Row("The same through the batch call", batch, GSYM_LOOKUP, gsym, is_speedup=True, target=20, aim=40,
              floor=floor)
    yield Row("Two threads on one handle", threads, "one thread", single, is_speedup=True)
    yield Row("One name, all frames", names, "one address", single)


def stdin_rows(space: Workspace) -> Iterator[Row]:
    row = from_stdin(space, space.vmlinux, space.size(1_000_000, 100_000))
    row.target, row.aim, row.chart_label = 25, 40, "A million addresses from stdin"
    yield row


def process_rows(space: Workspace) -> Iterator[Row]:
    vmlinux, database = space.vmlinux, space.kernel_database
    warm(vmlinux.file.path)

    def commands(address: str) -> dict[str, Command]:
        return {
            "symq": Command(["symq", "--db", database, address]),
            "empty": Command(["floor_empty"]),
            "sqlite": Command(["floor_sqlite", database / "catalog.sqlite"]),
            "llvm-gsymutil": Command(["llvm-gsymutil-19", f"--address={address}", vmlinux.gsym]),
            "eu-addr2line": Command(["eu-addr2line", "-fi", "-e", vmlinux.file.path, address], statuses=(0, 1)),
            "llvm-symbolizer": Command(["llvm-symbolizer-19", "-e", vmlinux.file.path, address]),
            "addr2line": Command(["addr2line", "-fi", "-e", vmlinux.file.path, address]),
        }

    def second_run(command: Command) -> float:
        """In its first, a short command would pay for the caches that a large one has just emptied."""
        command.run()
        return command.seconds()

    rounds = [{name: second_run(command) for name, command in commands(hex(address)).items()}
              for address in random_addresses(vmlinux, space.size(15, 3))]
    times = {name: Median.of([times[name] for times in rounds]) for name in rounds[0]}
    symq, empty, sqlite = times.pop("symq"), times.pop("empty"), times.pop("sqlite")
    fastest, *others = sorted(times, key=lambda name: times[name])
    yield Row("One vmlinux address, whole process", symq, f"`{fastest}`, the fastest peer", times[fastest],
              is_speedup=True, target=8, aim=20, floor=f"reading one row of SQLite: {seconds(sqlite)}",
              chart_label="One address, whole process")
    for name in others:
        yield Row("The same", symq, f"`{name}`", times[name], is_speedup=True, target=8)
    yield Row("The same", symq, "an empty C program", empty, aim=1.5)


def cold_rows(space: Workspace) -> Iterator[Row]:
    vmlinux, database, index = space.vmlinux, space.vmlinux.database, space.vmlinux.index
    no_readahead = {"LD_PRELOAD": str(space.programs / "no_readahead.so")}

    def cold(file: Path, command: list[str | Path]) -> tuple[int, float]:
        evict(file)
        Command(command, environment=no_readahead).run()
        pages = cached_pages(file)
        evict(file)
        return pages, Command(command).seconds()

    rounds = [(*cold(index, ["symq", "--db", database, hex(address)]),
               *cold(vmlinux.gsym, ["llvm-gsymutil-19", f"--address={address:#x}", vmlinux.gsym]))
              for address in random_addresses(vmlinux, space.size(15, 3))]
    pages, time, gsym_pages, gsym_time = (Median.of(column) for column in zip(*rounds))
    yield Row("Pages of the index that one command touches", pages, "`llvm-gsymutil`", gsym_pages, unit="pages")
    yield Row("One address, whole process, index not cached", time, "`llvm-gsymutil`", gsym_time, is_speedup=True)
    warm(index)
    warm(vmlinux.gsym)
