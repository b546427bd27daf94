#!/usr/bin/env python3
"""recompress.py snappy|zstd DUMP: writes a dump of `makedumpfile -c` to stdout, as -p or -z would have made it.

Debian's makedumpfile is built without those two.
"""

import ctypes
import struct
import sys
import zlib
from pathlib import Path

ZLIB, FLAGS = 1, {"snappy": 4, "zstd": 0x20}


def compress(codec: str, page: bytes) -> bytes:
    packed = ctypes.create_string_buffer(2 * len(page))
    size, given = ctypes.c_size_t(len(packed)), ctypes.c_size_t(len(page))
    if codec == "snappy":
        ctypes.CDLL("libsnappy.so.1").snappy_compress(page, given, packed, ctypes.byref(size))
    else:
        size.value = ctypes.CDLL("libzstd.so.1").ZSTD_compress(packed, size, page, given, 1)
    return packed.raw[:size.value]


def main() -> None:
    codec, dump = sys.argv[1], Path(sys.argv[2]).read_bytes()
    block, header_blocks, bitmap_blocks = struct.unpack_from("<III", dump, 428)
    table = (1 + header_blocks + bitmap_blocks) * block
    count = int.from_bytes(dump[table - bitmap_blocks * block // 2:table], "little").bit_count()
    result = bytearray(dump[:table + 24 * count])
    struct.pack_into("<I", result, 424, FLAGS[codec])
    for descriptor in range(table, table + 24 * count, 24):
        offset, size, flags = struct.unpack_from("<QII", dump, descriptor)
        page = zlib.decompress(dump[offset:offset + size]) if flags == ZLIB else dump[offset:offset + size]
        packed = min(page, compress(codec, page), key=len)
        struct.pack_into("<QII", result, descriptor, len(result), len(packed), 0 if packed is page else FLAGS[codec])
        result += packed
    sys.stdout.buffer.write(result)


main()
