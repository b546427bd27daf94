"""libjvm.so, a large C++ library that no tuning has used."""

from typing import Iterator

from indexing import index_rows
from lookup import GSYM_LOOKUP, from_stdin, in_process
from rows import Row, seconds
from workspace import Workspace


def libjvm_rows(space: Workspace) -> Iterator[Row]:
    yield from index_rows(space, space.libjvm)
    single, batch, _, _, gsym, floor = in_process(space, space.libjvm)
    reads = f"three dependent reads: {seconds(floor)}"
    yield Row("One address, all frames", single, GSYM_LOOKUP, gsym, is_speedup=True, floor=reads)
    yield Row("The same through the batch call", batch, GSYM_LOOKUP, gsym, is_speedup=True, floor=reads)
    yield from_stdin(space, space.libjvm, space.size(300_000, 50_000))
