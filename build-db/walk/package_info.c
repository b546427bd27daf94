#include "build-db/walk/package_info.h"

#include "common/scan.h"
#include "common/text.h"

#define MAX_DESCRIPTION_SIZE (1U << 20)

static void copy_field(const char *description, const char *key, char field[PACKAGE_FIELD_SIZE])
{
	const char *found = strcasestr(description, key);
	const char *value = found ? skip_blanks(found + strlen(key)) : "";

	snprintf(field, PACKAGE_FIELD_SIZE, "%.*s", (int)strcspn(value, " \t\r\n"), value);
}

static bool read_fields(struct stream *stream, const char *const keys[3], struct package_info *package)
{
	auto_free char *description = must_allocate(MAX_DESCRIPTION_SIZE + 1, 1);
	size_t size = 1;
	ssize_t got = 0;

	description[0] = '\n';
	while (size < MAX_DESCRIPTION_SIZE &&
	       (got = stream_read(stream, description + size, MAX_DESCRIPTION_SIZE - size)) > 0)
		size += (size_t)got;
	copy_field(description, keys[0], package->name);
	copy_field(description, keys[1], package->version);
	copy_field(description, keys[2], package->arch);
	return got >= 0;
}

bool read_debian_control(struct stream *stream, struct package_info *package)
{
	return read_fields(stream, (const char *const[]){ "\nPackage:", "\nVersion:", "\nArchitecture:" }, package);
}

bool read_arch_pkginfo(struct stream *stream, struct package_info *package)
{
	return read_fields(stream, (const char *const[]){ "\npkgname =", "\npkgver =", "\narch =" }, package);
}
