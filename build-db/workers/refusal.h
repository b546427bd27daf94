/* Why a file that was named cannot be indexed. */
#pragma once

#include "common/util.h"

#define BOOT_IMAGE_ADVICE                                                                                              \
	"a kernel's boot image, which has no symbol table; add the kernel's debug package or its vmlinux, or for "     \
	"names "                                                                                                       \
	"alone its System.map"

/* Whether the file is a kernel as a boot loader takes it. */
bool is_boot_image(const char *path);
/* Whether its start has a NUL byte, and it is not UTF-16 text by its byte order mark. */
bool is_binary_file(const char *path);
