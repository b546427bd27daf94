"""Indexing a kernel's debug package, against merely decompressing it."""

import subprocess
from pathlib import Path
from typing import Iterator

from measure import Command, medians, output_of, warm
from rows import Row, quantity
from workspace import THREADS, Workspace, corpus, only

MEMORY_LIMIT = 1e9
SIZE_LIMIT, SIZE_AIM = 110e6, 80e6


class Package:
    def __init__(self, space: Workspace, corpus_set: str):
        self.path = warm(only(corpus("debs", corpus_set), "*-dbg_*.deb"))
        self.payload = space.scratch / f"{corpus_set}.tar.xz"
        self.database = space.scratch / f"{corpus_set}.db"
        with self.payload.open("wb") as payload:
            subprocess.run(["ar", "p", self.path, "data.tar.xz"], stdout=payload, check=True)
        self.add_again = Command(["symdb", "--db", self.database, "add", f"-j{THREADS}", self.path])
        self.add = Command(self.add_again.arguments, fresh_folder=self.database)
        self.decompress = Command(["xz", "-dc", f"-T{THREADS}", self.payload])
        self.unpacked_size = int(output_of("xz", "--robot", "--list", self.payload).splitlines()[-1].split()[4])
        self.name = f"debug `.deb` ({quantity(self.path.stat().st_size, 'bytes')})"
        self.memory = 0

    def add_seconds(self) -> float:
        """Only the first run samples its memory, which takes some processor time."""
        usage = self.add.run(sample_memory=not self.memory)
        self.memory = max(self.memory, usage.memory)
        return usage.seconds


def folder_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def package_rows(space: Workspace) -> Iterator[Row]:
    xz = f"`xz -dc -T{THREADS}`"
    cloud = Package(space, "kernel-amd64")
    ours, theirs = medians(space.size(3), cloud.add_seconds, cloud.decompress.seconds)
    yield Row(f"The cloud kernel's {cloud.name}", ours, xz, theirs, target=2, aim=1.5)
    yield Row("Its peak memory, all processes", cloud.memory, "the limit", MEMORY_LIMIT, unit="bytes", target=1)
    yield Row("A second run", medians(5, cloud.add_again.seconds)[0], "the first", ours, target=0.01)
    yield Row("The database's size", folder_size(cloud.database), "the limit", SIZE_LIMIT, unit="bytes", target=1,
              aim=round(SIZE_AIM / SIZE_LIMIT, 3))
    if space.quick:
        return

    generic = Package(space, "kernel-amd64-full")
    scale = generic.unpacked_size / cloud.unpacked_size
    yield Row(f"The generic kernel's {generic.name}", medians(2, generic.add_seconds)[0],
              f"the cloud kernel's time × {scale:.2f}, the ratio of unpacked sizes", ours * scale, target=1.25)
    yield Row("Its peak memory, all processes", generic.memory, "the cloud kernel's", cloud.memory, unit="bytes",
              target=1.25)
    yield Row("The database's size", folder_size(generic.database), "the unpacked package", generic.unpacked_size,
              unit="bytes")
