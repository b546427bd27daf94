"""strip_payload.py IN.rpm OUT.rpm xz|lzma|bzip2: rewrites an uncompressed payload as RPM 6 does, and compresses it."""

import bz2
import lzma
import struct
import subprocess
import sys
from pathlib import Path


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


def compressed(data: bytes, method: str) -> bytes:
    if method == "bzip2":
        return bz2.compress(data)
    return lzma.compress(data, lzma.FORMAT_XZ if method == "xz" else lzma.FORMAT_ALONE, preset=0)


def after_header(package: bytes, offset: int) -> int:
    count, size = struct.unpack_from(">II", package, offset + 8)
    return int(offset + 16 + 16 * count + size)


def main() -> None:
    package = Path(sys.argv[1]).read_bytes()
    names = subprocess.check_output(["rpm", "--dbpath", Path.cwd(), "-qlp", sys.argv[1]]).splitlines()
    signature_end = after_header(package, 96)
    start = after_header(package, signature_end + -signature_end % 8)
    rest, payload = package[start:], b""
    while True:
        size, name_size = int(rest[54:62], 16), int(rest[94:102], 16)
        name, content = rest[110:109 + name_size], len(padded(rest[:110 + name_size]))
        if name == b"TRAILER!!!":
            break
        payload += padded(b"07070X%08x" % names.index(name[1:])) + padded(rest[content:content + size])
        rest = rest[content + size + -size % 4:]
    Path(sys.argv[2]).write_bytes(package[:start] + compressed(payload + rest, sys.argv[3]))


main()
