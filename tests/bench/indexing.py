"""Indexing one large file: time, memory and size."""

from typing import Iterator, NamedTuple

from measure import Command, Median, medians, warm
from rows import Row, quantity
from workspace import THREADS, Subject, Workspace

CONVERT = "`llvm-gsymutil --convert`"


class Bounds(NamedTuple):
    target: float | None = None
    aim: float | None = None


def index_rows(space: Workspace, subject: Subject, speed: Bounds = Bounds(), memory: Bounds = Bounds(),
               size: Bounds = Bounds()) -> Iterator[Row]:
    """The bounds of speed and size are for `--lean`, since GSYM has no types, variables or calls."""
    database = space.scratch / "timed.db"
    add = Command(subject.add_command(database), fresh_folder=database)
    add_lean = Command(subject.add_command(database, "--lean"), fresh_folder=database)
    convert = Command(subject.convert_command(space.scratch / "timed.gsym"))
    libdw = Command(["floor_libdw", warm(subject.file.path)])
    whole, lean, theirs = medians(space.size(3), add.seconds, add_lean.seconds, convert.seconds)
    their_memory, their_size = convert.memory(), subject.gsym.stat().st_size
    yield Row(f"Index {subject.name}, {THREADS} threads", whole, CONVERT, theirs, is_speedup=True)
    yield Row("Its peak memory", add.memory(), CONVERT, their_memory, unit="bytes", target=memory.target)
    yield Row("The index's size", subject.index_size(), "GSYM", their_size, unit="bytes")

    floor_runs = [libdw.run() for _ in range(space.size(3))]
    floor = Median.of([run.seconds for run in floor_runs])
    yield Row("The same with `--lean`", lean, CONVERT, theirs, is_speedup=True, **speed._asdict(),
              floor=f"libdw, one thread: {quantity(floor, 'seconds', floor.spread)}")
    yield Row("Its peak memory", add_lean.memory(), CONVERT, their_memory, unit="bytes", **memory._asdict(),
              floor=f"libdw, one thread: {quantity(floor_runs[0].memory, 'bytes')}")
    yield Row("The index's size", subject.index_size("--lean"), "GSYM", their_size, unit="bytes", **size._asdict())


def vmlinux_rows(space: Workspace) -> Iterator[Row]:
    return index_rows(space, space.vmlinux, Bounds(2, 4), Bounds(0.5, 0.25), Bounds(1.3, 0.75))


def libceph_rows(space: Workspace) -> Iterator[Row]:
    return index_rows(space, space.libceph, Bounds(1.5, 2.5), Bounds(0.5), Bounds(0.85, 0.5))
