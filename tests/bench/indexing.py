"""Indexing one large file: time, memory and size."""

from typing import Iterator, NamedTuple

from measure import Command, medians, warm
from rows import Row, quantity, seconds
from workspace import THREADS, Subject, Workspace

CONVERT = "`llvm-gsymutil --convert`"


class Bounds(NamedTuple):
    target: float | None = None
    aim: float | None = None


def index_rows(space: Workspace, subject: Subject, speed: Bounds = Bounds(), memory: Bounds = Bounds(),
               size: Bounds = Bounds()) -> Iterator[Row]:
    database = space.scratch / "timed.db"
    add = Command(subject.add_command(database), fresh_folder=database)
    convert = Command(subject.convert_command(space.scratch / "timed.gsym"))
    libdw = Command(["floor_libdw", warm(subject.file.path)])
    ours, theirs = medians(space.size(3), add.seconds, convert.seconds)
    floor = libdw.run()
    yield Row(f"Index {subject.name}, {THREADS} threads", ours, CONVERT, theirs, is_speedup=True, **speed._asdict(),
              floor=f"libdw, one thread: {seconds(floor.seconds)}")
    yield Row("Its peak memory", add.memory(), CONVERT, convert.memory(), unit="bytes", **memory._asdict(),
              floor=f"libdw, one thread: {quantity(floor.memory, 'bytes')}")
    yield Row("The index's size", subject.whole_index.stat().st_size, "GSYM", subject.gsym.stat().st_size,
              unit="bytes", **size._asdict())


def vmlinux_rows(space: Workspace) -> Iterator[Row]:
    return index_rows(space, space.vmlinux, Bounds(2, 4), Bounds(0.5, 0.25), Bounds(1.3, 0.75))


def libceph_rows(space: Workspace) -> Iterator[Row]:
    return index_rows(space, space.libceph, Bounds(1.5, 2.5), Bounds(0.5), Bounds(0.85, 0.5))
