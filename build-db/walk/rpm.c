#include "build-db/walk/rpm.h"

#include <sys/stat.h>

#include "build-db/model/intern.h"

#define LEAD_SIZE 96
#define ENTRY_SIZE 16
#define MAX_HEADER_SIZE (256U << 20)
#define GHOST_FILE 64 /* a flag: the file is listed, but is not in the payload */

enum tag {
	TAG_NAME = 1000,
	TAG_VERSION = 1001,
	TAG_RELEASE = 1002,
	TAG_ARCH = 1022,
	TAG_SIZES = 1028,
	TAG_MODES = 1030,
	TAG_FLAGS = 1037,
	TAG_DEVICES = 1095,
	TAG_INODES = 1096,
	TAG_FOLDER_NUMBERS = 1116,
	TAG_FILE_NAMES = 1117,
	TAG_FOLDERS = 1118,
	TAG_LONG_SIZES = 5008
};

static bool read_header(struct stream *stream, struct rpm_header *header)
{
	uint8_t start[16];
	struct cursor sizes = cursor_over(start + 8, 8, true);

	if (!stream_read_exactly(stream, start, sizeof(start)))
		return false;
	header->entries_size = cursor_unsigned(&sizes, 4) * ENTRY_SIZE;

	uint64_t size = header->entries_size + cursor_unsigned(&sizes, 4);

	if (memcmp(start, "\x8e\xad\xe8", 3) != 0 || size > MAX_HEADER_SIZE)
		return fail("damaged");
	header->bytes.count = 0;
	vector_reserve(&header->bytes, size + 1);
	header->bytes.count = size;
	return stream_read_exactly(stream, header->bytes.items, size);
}

struct values {
	struct cursor bytes; /* up to the header's end; empty if the tag is missing */
	uint64_t count;
};

static struct values values_of(const struct rpm_header *header, enum tag tag)
{
	struct cursor store = cursor_over(header->bytes.items, header->bytes.count, true);

	for (struct cursor entries = cursor_part(&store, header->entries_size); cursor_left(&entries);) {
		uint64_t found = cursor_unsigned(&entries, 4);

		cursor_bytes(&entries, 4); /* the type, which the tag implies */

		struct values values = { .bytes = cursor_at(store, cursor_unsigned(&entries, 4)) };

		values.count = cursor_unsigned(&entries, 4);
		if (found == tag)
			return values;
	}
	return (struct values){ 0 };
}

static const char *string_of(const struct rpm_header *header, enum tag tag)
{
	struct cursor bytes = values_of(header, tag).bytes;

	return cursor_string(&bytes);
}

bool read_rpm_header(struct stream *stream, struct rpm_header *header, struct package_info *package)
{
	/* The first header holds signatures, and is padded to eight bytes. */
	if (!stream_read_exactly(stream, NULL, LEAD_SIZE) || !read_header(stream, header) ||
	    !stream_read_exactly(stream, NULL, -header->bytes.count % 8) || !read_header(stream, header))
		return fail_within("its RPM header");
	snprintf(package->name, sizeof(package->name), "%s", string_of(header, TAG_NAME));
	snprintf(package->version, sizeof(package->version), "%s-%s", string_of(header, TAG_VERSION),
		 string_of(header, TAG_RELEASE));
	snprintf(package->arch, sizeof(package->arch), "%s", string_of(header, TAG_ARCH));
	return true;
}

static bool list_files(const struct rpm_header *header, struct rpm_payload *payload)
{
	struct values names = values_of(header, TAG_FILE_NAMES);
	struct values folder_names = values_of(header, TAG_FOLDERS);
	unsigned size_width = values_of(header, TAG_LONG_SIZES).count ? 8 : 4;
	struct cursor sizes = values_of(header, size_width == 8 ? TAG_LONG_SIZES : TAG_SIZES).bytes;
	struct cursor modes = values_of(header, TAG_MODES).bytes;
	struct cursor folder_numbers = values_of(header, TAG_FOLDER_NUMBERS).bytes;
	VECTOR(const char *) folders = { 0 };
	bool is_whole = true;

	while (folders.count < min_u64(folder_names.count, cursor_left(&folder_numbers) / 4))
		vector_push(&folders, cursor_string(&folder_names.bytes));
	while (is_whole && payload->files.count < names.count) {
		uint64_t folder = cursor_unsigned(&folder_numbers, 4);
		struct rpm_file file = { .folder = folder < folders.count ? folders.items[folder] : NULL,
					 .name = cursor_string(&names.bytes),
					 .size = cursor_unsigned(&sizes, size_width),
					 .mode = (uint32_t)cursor_unsigned(&modes, 2),
					 .first_link = (uint32_t)payload->files.count };

		if (!S_ISREG(file.mode) && !S_ISLNK(file.mode))
			file.size = 0;
		vector_push(&payload->files, file);
		is_whole = file.folder && !(folder_numbers.has_overrun || names.bytes.has_overrun ||
					    sizes.has_overrun || modes.has_overrun || folder_names.bytes.has_overrun);
	}
	vector_free(&folders);
	return is_whole;
}

static void find_hard_links(const struct rpm_header *header, struct rpm_payload *payload)
{
	struct cursor devices = values_of(header, TAG_DEVICES).bytes;
	struct cursor inodes = values_of(header, TAG_INODES).bytes;
	struct cursor flags = values_of(header, TAG_FLAGS).bytes;
	CLEANUP(record_set_deinit) struct record_set seen = { 0 };
	VECTOR(struct rpm_file *) latest = { 0 }; /* by the number in `seen` */

	vector_each (file, &payload->files) {
		uint64_t identity[] = { cursor_unsigned(&devices, 4), cursor_unsigned(&inodes, 4) };

		if (cursor_unsigned(&flags, 4) & GHOST_FILE || !S_ISREG(file->mode) || !identity[1])
			continue;

		uint32_t number = record_set_add(&seen, identity, sizeof(identity));

		if (number > latest.count) {
			vector_push(&latest, file);
			continue;
		}
		struct rpm_file *before = latest.items[number - 1];

		before->size = 0;
		before->has_links = file->has_links = true;
		file->first_link = before->first_link;
		latest.items[number - 1] = file;
	}
	vector_free(&latest);
}

static ssize_t pull_content(struct stream *stream, void *buffer, size_t size)
{
	struct rpm_payload *payload = (struct rpm_payload *)stream;
	ssize_t got = payload->left ? stream_read(payload->container, buffer, min_u64(size, payload->left)) : 0;

	if (got < 0 || (!got && payload->left && !fail("cut short")))
		return -1;
	payload->left -= (uint64_t)got;
	return got;
}

bool rpm_payload_init(struct rpm_payload *payload, const struct rpm_header *header, struct stream *container)
{
	*payload = (struct rpm_payload){ .container = container };
	if (!list_files(header, payload))
		return fail("its RPM header: the list of files is damaged");
	find_hard_links(header, payload);
	return true;
}

/* An entry is the magic, eight hex digits and two bytes of padding. An ordinary cpio entry ends the payload. */
bool rpm_next_file(struct rpm_payload *payload, const struct rpm_file **file)
{
	const size_t magic_length = strlen(RPM_STRIPPED_MAGIC);
	char entry[16];

	*file = NULL;
	if (!stream_read_exactly(payload->container, NULL, payload->left) ||
	    !stream_read_exactly(payload->container, NULL, payload->padding) ||
	    !stream_read_exactly(payload->container, entry, sizeof(entry)))
		return false;
	entry[magic_length + 8] = 0;
	if (starts_with(entry, "070701"))
		return true;

	char *end = NULL;
	uint64_t number =
		starts_with(entry, RPM_STRIPPED_MAGIC) ? strtoull(entry + magic_length, &end, 16) : UINT64_MAX;

	if (number >= payload->files.count || end != entry + magic_length + 8)
		return fail("damaged: its payload does not match its header's list of files");
	*file = &payload->files.items[number];
	payload->content = (struct stream){ .pull = pull_content };
	payload->left = (*file)->size;
	payload->padding = -(*file)->size % 4;
	return true;
}
