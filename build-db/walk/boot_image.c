#include "build-db/walk/boot_image.h"

#include <elf.h>
#include <fcntl.h>

#include "build-db/walk/payload.h"
#include "build-db/walk/stream.h"
#include "common/bounds.h"

/* Documentation/arch/x86/boot.rst */
enum {
	BZ_SETUP_SECTORS = 0x1f1,
	BZ_MAGIC = 0x202,
	BZ_PROTOCOL = 0x206,
	BZ_PAYLOAD_OFFSET = 0x248,
	BZ_PAYLOAD_SIZE = 0x24c,
	BZ_FIRST_WITH_PAYLOAD = 0x208,
	SECTOR_SIZE = 512
};

/* drivers/firmware/efi/libstub/zboot-header.S */
enum {
	ZBOOT_MAGIC = 4,
	ZBOOT_PAYLOAD_OFFSET = 8,
	ZBOOT_PAYLOAD_SIZE = 12
};

/* An Image is an EFI program too, unless the offset of its PE header is 0. */
enum {
	IMAGE_MAGIC = 0x38,
	IMAGE_PE_HEADER = 0x3c,
	PE_SECTION_COUNT = 6,
	PE_OPTIONS_SIZE = 20,
	PE_OPTIONS = 24,
	PE_SECTION_SIZE = 40,
	PE_SECTION_FILE_SIZE = 16,
	PE_SECTION_FILE_OFFSET = 20
};

_Static_assert(BZ_PAYLOAD_SIZE + 4 <= STREAM_HEAD_SIZE, "a package's member is known by its head");

static uint64_t field(struct cursor file, uint64_t offset, unsigned size)
{
	cursor_bytes(&file, offset);
	return cursor_unsigned(&file, size);
}

static bool has_magic(struct cursor file, uint64_t offset, const char *magic)
{
	return field(file, offset, 4) == load_le32((const uint8_t *)magic);
}

/* Other programs follow the boot protocol too, but have no payload. */
static bool is_bzimage(struct cursor file)
{
	return has_magic(file, BZ_MAGIC, "HdrS") && field(file, BZ_PROTOCOL, 2) >= BZ_FIRST_WITH_PAYLOAD &&
	       field(file, BZ_PAYLOAD_SIZE, 4);
}

static bool is_zboot(struct cursor file)
{
	return has_magic(file, 0, "MZ\0\0") && has_magic(file, ZBOOT_MAGIC, "zimg");
}

static bool is_arm64_image(struct cursor file)
{
	return has_magic(file, IMAGE_MAGIC, "ARM\x64");
}

bool is_boot_image(struct cursor head, const char *name)
{
	bool is_named_so = starts_with(base_name(name), "vmlinuz") || starts_with(base_name(name), "Image");

	return is_bzimage(head) || is_zboot(head) || is_arm64_image(head) || (is_named_so && is_packed_payload(head));
}

bool is_boot_image_file(const char *path, const char *name)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	uint8_t head[STREAM_HEAD_SIZE];
	ssize_t size = pread(descriptor, head, sizeof(head), 0);
	struct cursor bytes = cursor_over(head, size < 0 ? 0 : (size_t)size, false);

	return !has_magic(bytes, 0, ELFMAG) && is_boot_image(bytes, name);
}

/* The build appends the unpacked size to a bzImage's payload, unless gzip has ended with it anyway. */
static bool unpack_bzimage(struct cursor file, text *bytes)
{
	uint64_t start =
		(1 + (field(file, BZ_SETUP_SECTORS, 1) ?: 4)) * SECTOR_SIZE + field(file, BZ_PAYLOAD_OFFSET, 4);
	uint64_t size = field(file, BZ_PAYLOAD_SIZE, 4);
	struct cursor rest = cursor_at(file, start);

	if (size < 4 || size > cursor_left(&rest))
		return fail("cut short: the kernel in it ends past the file's %zu bytes", cursor_left(&file));
	if (has_magic(rest, 0, ELFMAG)) {
		put_bytes(bytes, rest.next, size);
		return true;
	}
	return unpack_payload(cursor_part(&rest, size - (field(rest, 0, 2) == 0x8b1f ? 0 : 4)), bytes) &&
	       (bytes->count == field(file, start + size - 4, 4) ||
		fail("damaged: the kernel in it has not its stated size"));
}

static bool unpack_layer(struct cursor file, text *bytes)
{
	if (is_bzimage(file))
		return unpack_bzimage(file, bytes);
	if (!is_zboot(file))
		return unpack_payload(file, bytes);

	struct cursor rest = cursor_at(file, field(file, ZBOOT_PAYLOAD_OFFSET, 4));
	struct cursor payload = cursor_part(&rest, field(file, ZBOOT_PAYLOAD_SIZE, 4));

	return payload.has_overrun
		       ? fail("cut short: the kernel in it ends past the file's %zu bytes", cursor_left(&file))
		       : unpack_payload(payload, bytes);
}

/* Only the PE header says how long an Image's file is. */
static bool is_whole_image(struct cursor file)
{
	struct cursor header = cursor_at(file, field(file, IMAGE_PE_HEADER, 4));
	struct cursor section = cursor_at(header, PE_OPTIONS + field(header, PE_OPTIONS_SIZE, 2));

	for (uint64_t i = has_magic(header, 0, "PE\0\0") ? field(header, PE_SECTION_COUNT, 2) : 0; i; i--) {
		if (field(section, PE_SECTION_FILE_OFFSET, 4) + field(section, PE_SECTION_FILE_SIZE, 4) >
		    cursor_left(&file))
			return fail("cut short: a section ends past the file's %zu bytes", cursor_left(&file));
		cursor_bytes(&section, PE_SECTION_SIZE);
	}
	return true;
}

bool unpack_boot_image(const char *path, struct unpacked_kernel *kernel)
{
	*kernel = (struct unpacked_kernel){ 0 };
	if (!read_kernel_file(path, &kernel->bytes))
		return false;
	for (unsigned depth = 0; depth < MAX_ARCHIVE_NESTING; depth++) {
		struct cursor file = cursor_over(kernel->bytes.items, kernel->bytes.count, false);

		if (has_magic(file, 0, ELFMAG)) {
			kernel->form = KERNEL_ELF;
			return true;
		}
		if (is_arm64_image(file) &&
		    memmem(file.next, cursor_left(&file), "Linux version ", strlen("Linux version "))) {
			kernel->form = KERNEL_ARM64_IMAGE;
			return is_whole_image(file);
		}
		if (!is_bzimage(file) && !is_zboot(file) && !is_packed_payload(file))
			return !is_arm64_image(file) || is_whole_image(file);

		auto_text text outer = kernel->bytes;

		kernel->bytes = (text){ 0 };
		if (!unpack_layer(cursor_over(outer.items, outer.count, false), &kernel->bytes))
			return false;
	}
	return fail("its wrappers nest deeper than the limit of %d", MAX_ARCHIVE_NESTING);
}
