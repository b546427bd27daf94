/*
 * A snapshot: what symq copies out of a vmcore for `symdb index`, of a kernel or a module that is not indexed. It only
 * passes between two programs of one version on one machine, so its headers are in that machine's byte order.
 */
#pragma once

#include <stdint.h>

#define SNAPSHOT_MAGIC "SYMQMEM\n"
/* A character that kallsyms' names use is its own token, so every table of tokens has this. */
#define KALLSYMS_DIGITS "0\0001\0002\0003\0004\0005\0006\0007\0008\0009"

/* After the magic come parts, each a header and `size` bytes. */
struct snapshot_part {
	uint64_t kind, address, value, size;
};

/* Text ends with a NUL. A module's addresses are the keys that its index will have. */
enum snapshot_part_kind {
	PART_ARCHITECTURE, /* first: its name; the value is 1 for big-endian, and the address is the kernel's slide */
	PART_BUILD_ID,
	PART_MEMORY, /* of a kernel, at that link address */
	PART_MODULE, /* its name */
	PART_RELEASE,
	PART_SECTION, /* its name; the value is its size */
	PART_SYMBOL,  /* its name; the value is its size */
	PART_ORC_ADDRESSES,
	PART_ORC_ENTRIES,
	PART_BTF,
	PART_KERNEL_BTF,
	PART_KIND_COUNT
};
