"""A catalog of 100,000 objects against one of ten. The objects are copies of a tiny kernel and a tiny module."""

import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path
from typing import Iterator

from elf import Elf
from measure import Command, medians, output_of
from rows import Row
from workspace import THREADS, Workspace

SOURCES = Path(__file__).parent / "fixtures"
BATCHES = 10
KERNELS_IN_BATCH = 10

# What the fixtures hold, and each copy replaces by something as long.
BUILD_ID = bytes(range(0xa0, 0xb4))
RELEASE = b"9.9.9-KKKK"
MODULE_NAME = b"mMMMM"


def release_of(kernel: int) -> str:
    return f"9.9.9-{kernel:04}"


def build_id_of(kernel: int, module: int) -> bytes:
    return hashlib.sha1(f"{kernel} {module}".encode()).digest()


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
                                               .replace(MODULE_NAME, name.encode())))
    return path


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
    yield Row(f"Adding the last {total // BATCHES:,} objects", times[-1], f"the first {total // BATCHES:,}", times[0],
              target=2)
