#include "build-db/workers/refusal.h"

#include <fcntl.h>

#include "common/error.h"

#define HEAD_SIZE 1024

struct head {
	char bytes[HEAD_SIZE];
	size_t size;
};

struct magic {
	size_t offset;
	const char *bytes;
};

static const struct magic boot_magics[] = {
	{ 0x202, "HdrS" },            /* x86's boot protocol */
	{ 0x38, "RSC\x05" },          /* RISC-V's Image */
	{ 0x24, "\x18\x28\x6f\x01" }, /* ARM's zImage */
	{ 0x00, "\x27\x05\x19\x56" }, /* U-Boot's uImage */
};

static struct head read_head(const char *path)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct head head = { 0 };
	ssize_t size = descriptor < 0 ? 0 : read(descriptor, head.bytes, sizeof(head.bytes));

	head.size = size < 0 ? 0 : (size_t)size;
	return head;
}

/* The name is all there is for a compressed Image, and for s390's. */
bool is_other_boot_image(const char *path)
{
	struct head head = read_head(path);
	bool is_image = starts_with(base_name(path), "vmlinuz") || starts_with(base_name(path), "Image.");

	array_each (magic, boot_magics)
		is_image |= memcmp(head.bytes + magic->offset, magic->bytes, strlen(magic->bytes)) == 0;
	return is_image;
}

bool is_binary_file(const char *path)
{
	struct head head = read_head(path);
	bool is_utf16 = memcmp(head.bytes, "\xff\xfe", 2) == 0 || memcmp(head.bytes, "\xfe\xff", 2) == 0;

	return !is_utf16 && memchr(head.bytes, 0, head.size);
}
