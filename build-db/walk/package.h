/* The ELF files and boot images inside packages, archives and compressed files, one at a time. */
#pragma once

#include "build-db/walk/package_info.h"

enum content {
	CONTENT_OTHER,
	CONTENT_ELF,
	CONTENT_BOOT_IMAGE,
	CONTENT_COMPRESSED,
	CONTENT_DEB,
	CONTENT_RPM,
	CONTENT_ARCHIVE,
};

/* By the stream's head. Fails where the name promises a package or a module and the content is neither. */
bool identify_content(struct stream *stream, const char *name, enum content *content);

struct member {
	const char *name; /* inside the package; empty for a file that is only compressed */
	uint64_t number;  /* among the package's ELF files */
	const struct package_info *package;
	const char *spool; /* a copy, which is the visitor's to remove */
	uint64_t size;
};

/* Only `take` is needed. Without `wants`, it gets every ELF file. */
struct package_visitor {
	void *context;
	bool (*wants)(void *context, uint64_t number);
	void (*take)(void *context, const struct member *member);
	/* Either may be the one that has the content. */
	void (*hard_link)(void *context, const char *name, const char *other);
	/* With the error set. The rest of the package is still read. */
	void (*failed)(void *context, const char *name);
	/* Now and then: how much of the package has been read. */
	void (*progress)(void *context, uint64_t position);
};

struct unpacking {
	const char *spool_folder;
	unsigned threads;
	struct package_visitor visitor;
	/* Results. */
	uint64_t skipped;
	bool is_archive;
};

/* A member's name is only ever data: its copy gets a name of ours. */
bool unpack(const char *path, struct unpacking *unpacking);
