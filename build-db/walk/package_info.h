/* A package's name, version and architecture, as each format records them. */
#pragma once

#include "build-db/walk/stream.h"

#define PACKAGE_FIELD_SIZE 256

/* Empty where unknown. */
struct package_info {
	char name[PACKAGE_FIELD_SIZE], version[PACKAGE_FIELD_SIZE], arch[PACKAGE_FIELD_SIZE];
};

bool read_debian_control(struct stream *stream, struct package_info *package);
bool read_arch_pkginfo(struct stream *stream, struct package_info *package);
