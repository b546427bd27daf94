/* A kernel as a boot loader takes it. */
#pragma once

#include "common/cursor.h"
#include "common/text.h"

/* x86's bzImage, arm64's Image, or EFI's zboot. The name counts only for a compression that packages do not use. */
bool is_boot_image(struct cursor head, const char *name);

/* The same for a file. `name` is the one that users know. */
bool is_boot_image_file(const char *path, const char *name);

struct unpacked_kernel {
	enum {
		KERNEL_OTHER, /* a boot loader or a memory tester, or a kernel of another architecture */
		KERNEL_ELF,
		KERNEL_ARM64_IMAGE
	} form;
	text bytes;
};

/* Takes off every wrapper and compression. Free the bytes even after a failure. */
bool unpack_boot_image(const char *path, struct unpacked_kernel *kernel);

#define UNREAD_BOOT_IMAGE                                                                                              \
	"a boot image, but not of Linux for x86 or arm64; add the kernel's debug package or its vmlinux, or for "      \
	"names alone its System.map"
