/* An RPM's header, which libarchive only skips, and the payload that cannot be read without it. */
#pragma once

#include "build-db/walk/package_info.h"
#include "common/cursor.h"
#include "common/text.h"

/* RPM 6 writes this kind of payload, and RPM 4 for a file over 4 GB: cpio whose entries have only a number. */
#define RPM_STRIPPED_MAGIC "07070X"

struct rpm_header {
	text bytes; /* entries, then their values */
	uint64_t entries_size;
};

/* Leaves the stream at the payload. */
bool read_rpm_header(struct stream *stream, struct rpm_header *header, struct package_info *package);

static inline void rpm_header_deinit(struct rpm_header *header)
{
	text_free(&header->bytes);
}

struct rpm_file {
	const char *folder, *name;
	uint64_t size; /* in the payload: of a file's hard links, only the last has the content */
	uint32_t mode;
	uint32_t first_link; /* the number of the first file with its inode, from 0 */
	bool has_links;
};

/* A stripped payload being read, which is also the stream of its current file. */
struct rpm_payload {
	struct stream content;
	struct stream *container;
	VECTOR(struct rpm_file) files; /* their names are the header's */
	uint64_t left, padding;        /* of the current file */
};

bool rpm_payload_init(struct rpm_payload *payload, const struct rpm_header *header, struct stream *container);
/* Skips the rest of the current file. `*file` is NULL at the end. */
bool rpm_next_file(struct rpm_payload *payload, const struct rpm_file **file);

static inline void rpm_payload_deinit(struct rpm_payload *payload)
{
	vector_free(&payload->files);
}
