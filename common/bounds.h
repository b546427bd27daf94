/* What symq refuses, each far above any real file. docs/limits.md states them for users. */
#pragma once

#include "common/util.h"

#define MAX_UNPACKED_SIZE (16ULL << 30) /* of one member or section */
#define MAX_EXPANSION 250               /* unpacked bytes for each packed byte... */
#define FREE_EXPANSION (256ULL << 20)   /* ...beyond this many */
#define MAX_KERNEL_SIZE (512U << 20)    /* of a boot image, unpacked, or of its copy from a dump */
#define MAX_OVERLAP 4                   /* how often a file's sections or functions may cover it */
#define MAX_ARCHIVE_NESTING 4
#define MAX_INLINE_DEPTH 1024
#define MAX_DWARF_NESTING 4096
#define MAX_NAME_LENGTH (1U << 20)
#define MAX_LINE_LENGTH (64U << 10) /* of a crash log or a /proc copy */
#define MAX_QUERY_LENGTH (MAX_NAME_LENGTH + 1024)
#define MAX_NOTES_IN_VMCORE (64U << 20)
#define MAX_EXPRESSION_LENGTH 4096 /* of --print */
#define MAX_EXPRESSION_DEPTH 64
#define MAX_LOG_RECORDS (1U << 20) /* in a vmcore, like the next four */
#define MAX_CPUS 16384
#define MAX_TASKS (1U << 20)
#define MAX_MODULES 8192
#define MAX_MODULE_SECTIONS 65536
#define MAX_STACK_FRAMES (1U << 20) /* twice what overflows a stack of 8 MiB */
#define MAX_DUMP_FRAMES (1U << 22)
#define MAX_STACK_SWITCHES 1024
#define MAX_CORE_THREADS (1U << 17)
#define MAX_CORE_SEGMENTS (1U << 22)
#define MAX_CORE_LIBRARIES 65536
#define MAX_CORE_FILE_LIST (256U << 20)
#define MAX_UNPACKED_DUMP_SIZE (1ULL << 40)
#define MAX_APPORT_FIELDS (64U << 20) /* before its dump */
#define MAX_BUILD_ID_SIZE 64
#define MAX_ID_LENGTH (2 * MAX_BUILD_ID_SIZE)

static inline bool is_within_expansion(uint64_t packed, uint64_t unpacked)
{
	return unpacked <= FREE_EXPANSION || unpacked / MAX_EXPANSION <= packed;
}
