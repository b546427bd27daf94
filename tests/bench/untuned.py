"""libjvm.so, a large C++ library that no tuning has used."""

from typing import Iterator

from indexing import index_rows
from lookup import GSYM_LOOKUP, from_stdin, in_process
from rows import Row
from workspace import Workspace


def libjvm_rows(space: Workspace) -> Iterator[Row]:
    yield from index_rows(space, space.libjvm)
    single, batch, _, _, gsym, _, _ = in_process(space, space.libjvm)
    yield Row("One address, all frames", single, GSYM_LOOKUP, gsym, is_speedup=True)
    yield Row("The same through the batch call", batch, GSYM_LOOKUP, gsym, is_speedup=True)
    yield from_stdin(space, space.libjvm, space.size(300_000, 50_000))
