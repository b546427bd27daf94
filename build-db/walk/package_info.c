#include "build-db/walk/package_info.h"

#include "common/bytes.h"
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

/* libarchive only skips an RPM's headers, so the four tags are read here. */
#define RPM_LEAD_SIZE 96
#define RPM_ENTRY_SIZE 16
#define RPM_MAX_HEADER_SIZE (256U << 20)

enum rpm_tag {
	RPM_NAME = 1000,
	RPM_VERSION = 1001,
	RPM_RELEASE = 1002,
	RPM_ARCH = 1022
};

struct rpm_header {
	text bytes; /* entries, then their values */
	uint64_t entries_size;
};

static bool read_header(struct stream *stream, struct rpm_header *header)
{
	uint8_t start[16];

	if (!stream_read_exactly(stream, start, sizeof(start)))
		return false;
	header->entries_size = load_integer(start + 8, 4, true) * RPM_ENTRY_SIZE;

	uint64_t size = header->entries_size + load_integer(start + 12, 4, true);

	if (memcmp(start, "\x8e\xad\xe8", 3) != 0 || size > RPM_MAX_HEADER_SIZE)
		return fail("damaged");
	header->bytes.count = 0;
	vector_reserve(&header->bytes, size + 1);
	header->bytes.count = size;
	return stream_read_exactly(stream, header->bytes.items, size);
}

static const char *string_tagged(struct rpm_header *header, enum rpm_tag tag)
{
	const char *bytes = text_string(&header->bytes);

	for (uint64_t entry = 0; entry < header->entries_size; entry += RPM_ENTRY_SIZE)
		if (load_integer((const uint8_t *)bytes + entry, 4, true) == tag)
			return bytes +
			       min_u64(header->entries_size + load_integer((const uint8_t *)bytes + entry + 8, 4, true),
				       header->bytes.count);
	return "";
}

bool read_rpm_header(struct stream *stream, struct package_info *package)
{
	struct rpm_header header = { 0 };
	/* The first header holds signatures, and is padded to eight bytes. */
	bool done = stream_read_exactly(stream, NULL, RPM_LEAD_SIZE) && read_header(stream, &header) &&
		    stream_read_exactly(stream, NULL, -header.bytes.count % 8) && read_header(stream, &header);

	if (done) {
		snprintf(package->name, sizeof(package->name), "%s", string_tagged(&header, RPM_NAME));
		snprintf(package->version, sizeof(package->version), "%s-%s", string_tagged(&header, RPM_VERSION),
			 string_tagged(&header, RPM_RELEASE));
		snprintf(package->arch, sizeof(package->arch), "%s", string_tagged(&header, RPM_ARCH));
	}
	text_free(&header.bytes);
	return done || fail_within("its RPM header");
}
