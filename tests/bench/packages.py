"""Indexing a kernel's debug package, against merely decompressing it."""

import subprocess
from pathlib import Path
from typing import Iterator

from measure import Command, Usage, medians, output_of, warm
from rows import Row, quantity
from workspace import THREADS, Workspace, corpus, only

MEMORY_LIMIT = 1.5e9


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


def folder_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def package_rows(space: Workspace) -> Iterator[Row]:
    xz = f"`xz -dc -T{THREADS}`"
    cloud = Package(space, "kernel-amd64")
    usages: list[Usage] = []

    def add() -> float:
        usages.append(cloud.add.run(sample_memory=not usages))
        return usages[-1].seconds

    ours, theirs = medians(space.size(2), add, cloud.decompress.seconds)
    memory = max(usage.memory for usage in usages)
    yield Row(f"The cloud kernel's {cloud.name}", ours, xz, theirs, target=1.35, aim=1.15)
    yield Row("Its peak memory, all processes", memory, "the limit", MEMORY_LIMIT, unit="bytes", target=1)
    yield Row("A second run", medians(5, cloud.add_again.seconds)[0], "the first", ours, target=0.01)
    yield Row("The database's size", folder_size(cloud.database), "the unpacked package", cloud.unpacked_size,
              unit="bytes")
    if space.quick:
        return

    generic = Package(space, "kernel-amd64-full")
    usage = generic.add.run(sample_memory=True)
    scale = generic.unpacked_size / cloud.unpacked_size
    yield Row(f"The generic kernel's {generic.name}", usage.seconds,
              f"the cloud kernel's time × {scale:.2f}, the ratio of unpacked sizes", ours * scale, target=1.25)
    yield Row("Its peak memory, all processes", usage.memory, "the cloud kernel's", memory, unit="bytes", target=1.25)
    yield Row("The database's size", folder_size(generic.database), "the unpacked package", generic.unpacked_size,
              unit="bytes")
