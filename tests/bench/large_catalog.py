"""A catalog of 100,000 objects against a small one. The objects are copies of a tiny kernel, module and library."""

import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path
from typing import Iterator

from elf import Elf
from measure import Command, Median, medians, output_of
from rows import Row
from workspace import THREADS, Workspace

SOURCES = Path(__file__).parent / "fixtures"
BATCHES = 10
KERNELS_IN_BATCH = 10

# What the fixtures hold, and each copy replaces by something as long.
BUILD_ID = bytes(range(0xa0, 0xb4))
RELEASE = b"9.9.9-KKKK"
MODULE_NAME = b"mMMMM"
UNIQUE_NAME = b"only_NNNNNNNN"

# Inside the table of fixtures/library.c.
SHARED_ADDRESS = "0x585350"


def release_of(kernel: int) -> str:
    return f"9.9.9-{kernel:04}"


def build_id_of(kernel: int, module: int) -> bytes:
    return hashlib.sha1(f"{kernel} {module}".encode()).digest()


def unique_name(kernel: int, module: int) -> str:
    return f"only_{kernel:04}{module:04}"


def build(space: Workspace, name: str, *options: str) -> Path:
    output = space.scratch / name
    output_of("cc", "-g", "-O1", "-nostdlib", f"-Wl,--build-id=0x{BUILD_ID.hex()}", *options, SOURCES / f"{name}.c",
              "-o", output)
    return output


def write_tarball(path: Path, kernel: int, object_count: int, vmlinux: bytes, module: bytes) -> Path:
    release = release_of(kernel)
    with tarfile.open(path, "w") as tarball:
        for number in range(object_count):
            name = f"m{number:04}"
            member = tarfile.TarInfo(f"lib/modules/{release}/" + (f"{name}.ko" if number else "vmlinux"))
            content = (module if number else vmlinux).replace(BUILD_ID, build_id_of(kernel, number))
            member.size = len(content)
            tarball.addfile(member, io.BytesIO(content.replace(RELEASE, release.encode())
                                               .replace(MODULE_NAME, name.encode())
                                               .replace(UNIQUE_NAME, unique_name(kernel, number).encode())))
    return path


def unscoped_name_row(space: Workspace, database: Path, count: int) -> Row:
    name = unique_name(0, 5)
    queries = [name], ["-e", build_id_of(0, 5).hex(), name]
    if len({output_of("symq", "--db", database, "--json", *query) for query in queries}) != 1:
        sys.exit(f"bench: {name} has other answers with no scope")
    unscoped, scoped = medians(space.size(101, 11), *(Command(["symq", "--db", database, *query]).seconds
                                                      for query in queries))
    return Row(f"A name with no scope among {count:,} objects", unscoped, "by build ID", scoped, target=5, aim=2)


def add_libraries(space: Workspace, database: Path, library: bytes, count: int) -> None:
    path = space.scratch / "libraries.tar"
    with tarfile.open(path, "w") as tarball:
        for number in range(count):
            member = tarfile.TarInfo(f"lib{number}.so")
            member.size = len(library)
            tarball.addfile(member, io.BytesIO(library.replace(BUILD_ID, build_id_of(-1, number))))
    output_of("symdb", "--db", database, "add", f"-j{THREADS}", path)
    path.unlink()


def shared_address_row(space: Workspace) -> Row:
    library = build(space, "library", "-shared", "-fPIC", "-Wl,-z,noseparate-code,-z,norelro").read_bytes()
    count = space.size(100_000, 2_000)
    small, large = space.scratch / "few-libraries.db", space.scratch / "many-libraries.db"
    add_libraries(space, small, library, 20)
    add_libraries(space, large, library, count)
    if f"and {count - 20} more" not in output_of("symq", "--db", large, SHARED_ADDRESS):
        sys.exit(f"bench: {SHARED_ADDRESS} is not counted in all {count} libraries")
    many, few = medians(space.size(101, 11), *(Command(["symq", "--db", database, SHARED_ADDRESS]).seconds
                                               for database in (large, small)))
    return Row(f"An address as text among {count:,} libraries that hold it", many, "among 20", few, target=3, aim=1.5)


def catalog_rows(space: Workspace) -> Iterator[Row]:
    vmlinux = build(space, "kernel", "-static", "-Wl,--entry=start_kernel,-n")
    templates = vmlinux.read_bytes(), build(space, "module", "-r").read_bytes()
    small, large = space.scratch / "small.db", space.scratch / "large.db"
    per_kernel = space.size(1000, 20)
    output_of("symdb", "--db", small, "add", write_tarball(space.scratch / "small.tar", 0, 10, *templates))

    times = []
    for batch in range(BATCHES):
        tarballs = [write_tarball(space.scratch / f"{kernel}.tar", kernel, per_kernel, *templates)
                    for kernel in range(batch * KERNELS_IN_BATCH, (batch + 1) * KERNELS_IN_BATCH)]
        times.append(Command(["symdb", "--db", large, "add", f"-j{THREADS}", *tarballs]).seconds())
        for tarball in tarballs:
            tarball.unlink()
        if batch + 1 in (BATCHES // 5, BATCHES):
            yield unscoped_name_row(space, large, (batch + 1) * KERNELS_IN_BATCH * per_kernel)

    total = BATCHES * KERNELS_IN_BATCH * per_kernel
    listed = {json.loads(line)["id"] for line in output_of("symdb", "--db", large, "list", "--json").splitlines()}
    if len(listed) != total:
        sys.exit(f"bench: the catalog has {len(listed)} objects, not {total}")

    for work, query in [
        (f"A lookup by build ID among {total:,} objects", ["-e", build_id_of(0, 5).hex(), "probe"]),
        ("By kernel, an address", ["-k", release_of(0), hex(Elf(vmlinux).functions[0].address)]),
        ("By kernel, a name in a module", ["-k", release_of(0), "probe [m0005]"]),
    ]:
        many, few = medians(space.size(101, 11), *(Command(["symq", "--db", database, *query]).seconds
                                                   for database in (large, small)))
        yield Row(work, many, "among ten", few, target=2)
    yield Row(f"Adding {total // BATCHES:,} objects, the last three times", Median.of(times[-3:]), "the first three",
              Median.of(times[:3]), target=2)
    yield shared_address_row(space)
