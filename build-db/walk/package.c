#include "build-db/walk/package.h"

#include <elf.h>
#include <fcntl.h>

#include "build-db/walk/archive.h"
#include "build-db/walk/boot_image.h"
#include "build-db/walk/decompress.h"
#include "build-db/walk/rpm.h"
#include "common/bounds.h"
#include "common/text.h"

#define MAX_MEMBER_NAME 4096
/* Below this, a decompressor's threads cost more than they give. */
#define PARALLEL_PACKAGE_SIZE (1U << 20)
#define PROGRESS_STEP (1U << 20)

struct unpacker {
	struct unpacking *unpacking;
	struct file_stream file;
	struct expansion expansion;
	uint64_t elf_count, reported_position;
};

/* What a stream is part of. */
struct place {
	const char *name;      /* of the member; empty at the top */
	const char *file_name; /* the last part's own, for what it promises */
	struct package_info *package;
	unsigned depth;
	const struct rpm_header *rpm; /* if this is an RPM's payload */
	bool is_control;              /* a .deb's description, not its files */
	bool is_payload;              /* the package's own archive, which is no further level of nesting */
	bool was_decompressed;        /* so that more compression is a level of nesting */
};

static bool promises_objects(const char *name)
{
	static const char *const suffixes[] = { ".deb",   ".ddeb",   ".udeb",   ".rpm",    ".ko",      ".ko.xz",
						".ko.gz", ".ko.zst", ".tar.xz", ".tar.gz", ".tar.zst", ".tgz" };

	array_each (suffix, suffixes)
		if (ends_with(name, *suffix))
			return true;
	return false;
}

static enum content content_of(const struct stream *stream, const char *name)
{
	static const struct {
		enum content content;
		size_t offset;
		const char *magic;
	} signatures[] = { { CONTENT_ELF, 0, ELFMAG },
			   { CONTENT_DEB, 0, "!<arch>\ndebian-binary" },
			   { CONTENT_RPM, 0, "\xed\xab\xee\xdb" },
			   { CONTENT_ARCHIVE, 257, "ustar" },
			   { CONTENT_ARCHIVE, 0, "070701" },
			   { CONTENT_ARCHIVE, 0, "070702" } };

	array_each (signature, signatures)
		if (stream_starts_with(stream, signature->offset, signature->magic, strlen(signature->magic)))
			return signature->content;
	if (is_compressed_stream(stream))
		return CONTENT_COMPRESSED;
	if (is_boot_image(cursor_over(stream->head, stream->head_size, false), name))
		return CONTENT_BOOT_IMAGE;
	/* Old and empty tar files have no mark, and libarchive undoes the rarer compressions itself. */
	const char *tar = strstr(base_name(name), ".tar");
	bool is_tar = tar && (equal(tar, ".tar") || equal(tar, ".tar.bz2") || equal(tar, ".tar.lzma"));

	return is_tar && stream->head_size ? CONTENT_ARCHIVE : CONTENT_OTHER;
}

bool identify_content(struct stream *stream, const char *name, enum content *content)
{
	if (!stream_peek(stream))
		return false;
	*content = content_of(stream, name);
	return *content != CONTENT_OTHER || !promises_objects(name) ||
	       fail("damaged or cut short: its content is not what its name says");
}

static void report_progress(struct unpacker *unpacker)
{
	const struct package_visitor *visitor = &unpacker->unpacking->visitor;

	if (!visitor->progress || unpacker->file.position - unpacker->reported_position < PROGRESS_STEP)
		return;
	unpacker->reported_position = unpacker->file.position;
	visitor->progress(visitor->context, unpacker->reported_position);
}

static bool copy_to(struct unpacker *unpacker, struct stream *stream, int descriptor, struct member *member)
{
	auto_free void *buffer = must_resize(NULL, STREAM_BUFFER_SIZE, 1);
	ssize_t got;

	while ((got = stream_read(stream, buffer, STREAM_BUFFER_SIZE)) > 0) {
		member->size += (uint64_t)got;
		if (member->size > MAX_UNPACKED_SIZE)
			return fail("larger than the limit of %llu GiB", MAX_UNPACKED_SIZE >> 30);
		if (!count_expansion(&unpacker->expansion, &unpacker->expansion.spooled, (uint64_t)got))
			return false;
		if (!write_fully(descriptor, buffer, (size_t)got))
			return fail_errno("cannot write %s", member->spool);
		report_progress(unpacker);
	}
	return got == 0;
}

static bool spool_member(struct unpacker *unpacker, struct stream *stream, struct place place)
{
	const struct package_visitor *visitor = &unpacker->unpacking->visitor;
	auto_free char *spool = must_format("%s/member-XXXXXX", unpacker->unpacking->spool_folder);
	struct member member = {
		.name = place.name, .number = ++unpacker->elf_count, .package = place.package, .spool = spool
	};

	if (visitor->wants && !visitor->wants(visitor->context, member.number))
		return true;

	auto_close int descriptor = mkostemp(spool, O_CLOEXEC);

	if (descriptor < 0)
		return fail_errno("cannot create %s", spool);
	if (!copy_to(unpacker, stream, descriptor, &member)) {
		unlink(spool);
		return false;
	}
	visitor->take(visitor->context, &member);
	return true;
}

static char *member_name(struct place place, const char *name)
{
	while (starts_with(name, "./"))
		name += 2;
	char *joined = must_format("%s%s%s", place.name, *place.name ? "/" : "", name);

	joined[strnlen(joined, MAX_MEMBER_NAME)] = 0;
	return joined;
}

// NOLINTBEGIN(misc-no-recursion): MAX_ARCHIVE_NESTING
static bool unpack_stream(struct unpacker *unpacker, struct stream *stream, struct place place);

/* A member that is damaged in itself does not cost the others. */
static bool visit_content(struct unpacker *unpacker, struct stream *content, struct place place)
{
	const struct package_visitor *visitor = &unpacker->unpacking->visitor;

	if (unpack_stream(unpacker, content, place))
		return true;
	if (content->is_broken ||
	    !is_within_expansion(unpacker->expansion.packed_size,
				 max_u64(unpacker->expansion.decompressed, unpacker->expansion.spooled)))
		return fail_within("%s", place.name);
	if (visitor->failed)
		visitor->failed(visitor->context, place.name);
	return true;
}

static bool visit_file(struct unpacker *unpacker, struct archive_stream *reader, struct archive_entry *entry,
		       struct place place)
{
	const struct package_visitor *visitor = &unpacker->unpacking->visitor;
	const char *own_name = or_empty(archive_entry_pathname(entry));
	auto_free char *name = member_name(place, own_name);
	auto_free char *link = archive_entry_hardlink(entry) ? member_name(place, archive_entry_hardlink(entry)) : NULL;

	if (place.is_control)
		return !equal(base_name(own_name), "control") || read_debian_control(&reader->member, place.package);
	if (equal(own_name, ".PKGINFO") || equal(own_name, "./.PKGINFO"))
		return read_arch_pkginfo(&reader->member, place.package);
	if (link && visitor->hard_link)
		visitor->hard_link(visitor->context, name, link);
	/* Of a file's hard links, only one has the content. */
	if (!archive_entry_size(entry) && (link || archive_entry_nlink(entry) > 1))
		return true;
	if (archive_entry_filetype(entry) != AE_IFREG && !link) {
		unpacker->unpacking->skipped += archive_entry_filetype(entry) != AE_IFDIR;
		return true;
	}
	return visit_content(unpacker, &reader->member, (struct place){ name, own_name, place.package, place.depth });
}

/* The parts of a .deb are not members: their files are, as if they lay in the package itself. */
static bool visit_deb_part(struct unpacker *unpacker, struct archive_stream *reader, struct archive_entry *entry,
			   struct place place, bool *has_data)
{
	place.file_name = or_empty(archive_entry_pathname(entry));
	place.rpm = NULL;
	place.is_control = starts_with(place.file_name, "control.tar");
	place.was_decompressed = false;
	place.is_payload = true;
	if (!place.is_control && !starts_with(place.file_name, "data.tar"))
		return true;
	*has_data |= !place.is_control;
	return unpack_stream(unpacker, &reader->member, place);
}

/* What libarchive decompresses itself is held to the limit too, so it must not skip the rest of a member unseen. */
static bool count_rest_of_member(struct unpacker *unpacker, struct archive_stream *reader)
{
	const void *block;
	size_t size;
	la_int64_t offset;
	int status = ARCHIVE_EOF;

	while (archive_filter_count(reader->archive) > 1 &&
	       (status = archive_read_data_block(reader->archive, &block, &size, &offset)) == ARCHIVE_OK)
		if (!count_expansion(&unpacker->expansion, &unpacker->expansion.decompressed, size))
			return false;
	return status == ARCHIVE_EOF || archive_failed(reader);
}

static bool unpack_archive(struct unpacker *unpacker, struct stream *stream, struct place place, bool is_deb)
{
	CLEANUP(close_archive) struct archive_stream reader = { .container = stream };
	struct archive_entry *entry;
	bool has_data = !is_deb;
	int status;

	unpacker->unpacking->is_archive = true;
	if (!open_archive(&reader))
		return false;
	while ((status = archive_read_next_header(reader.archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
		start_member(&reader);
		if (!(is_deb ? visit_deb_part(unpacker, &reader, entry, place, &has_data)
			     : visit_file(unpacker, &reader, entry, place)) ||
		    !count_rest_of_member(unpacker, &reader))
			return false;
	}
	if (status != ARCHIVE_EOF)
		return archive_failed(&reader);
	return has_data ? stream_drain(stream) : fail("cut short: the package has no data.tar");
}

static bool unpack_compressed(struct unpacker *unpacker, struct stream *stream, struct place place)
{
	CLEANUP(decompressor_deinit) struct decompressor decompressor;
	bool is_large = unpacker->expansion.packed_size > PARALLEL_PACKAGE_SIZE && !*place.name && !place.is_control;
	auto_free char *inner_name = must_copy(place.file_name);
	char *suffix = strrchr(inner_name, '.');

	if (suffix && (equal(suffix, ".xz") || equal(suffix, ".gz") || equal(suffix, ".zst")))
		*suffix = 0;
	decompressor_init(&decompressor, stream, is_large ? unpacker->unpacking->threads : 1, &unpacker->expansion);
	place.file_name = inner_name;
	place.depth += place.was_decompressed;
	place.was_decompressed = true;
	return unpack_stream(unpacker, &decompressor.stream, place);
}

static char *rpm_member_name(struct place place, const struct rpm_file *file)
{
	auto_free char *path = must_format("%.*s%.*s", MAX_MEMBER_NAME, file->folder + (*file->folder == '/'),
					   MAX_MEMBER_NAME, file->name);

	return member_name(place, path);
}

static bool unpack_stripped_payload(struct unpacker *unpacker, struct stream *stream, struct place place)
{
	const struct package_visitor *visitor = &unpacker->unpacking->visitor;
	CLEANUP(rpm_payload_deinit) struct rpm_payload payload;
	const struct rpm_file *file;

	unpacker->unpacking->is_archive = true;
	if (!rpm_payload_init(&payload, place.rpm, stream))
		return false;
	while (rpm_next_file(&payload, &file)) {
		if (!file)
			return stream_drain(stream);

		const struct rpm_file *first_link = &payload.files.items[file->first_link];
		auto_free char *name = rpm_member_name(place, file);
		auto_free char *link = first_link != file ? rpm_member_name(place, first_link) : NULL;

		if (link && visitor->hard_link)
			visitor->hard_link(visitor->context, name, link);
		if (!S_ISREG(file->mode))
			unpacker->unpacking->skipped += !S_ISDIR(file->mode);
		else if ((file->size || !file->has_links) &&
			 !visit_content(unpacker, &payload.content,
					(struct place){ name, file->name, place.package, place.depth }))
			return false;
	}
	return false;
}

static bool unpack_rpm(struct unpacker *unpacker, struct stream *stream, struct place place)
{
	CLEANUP(rpm_header_deinit) struct rpm_header header = { 0 };

	if (!read_rpm_header(stream, &header, place.package))
		return false;
	place.rpm = &header;
	/* The payload is cpio. This name makes libarchive look at it whatever its header. */
	place.file_name = "payload.tar";
	place.is_payload = true;
	place.was_decompressed = false;
	if (!stream_peek(stream))
		return false;
	if (!stream->head_size)
		return fail("cut short: the package has no payload");
	if (is_compressed_stream(stream))
		return unpack_stream(unpacker, stream, place);

	CLEANUP(close_archive) struct archive_stream filter = { .container = stream };

	return open_filter(&filter, &unpacker->expansion) && unpack_stream(unpacker, &filter.member, place);
}

static bool unpack_stream(struct unpacker *unpacker, struct stream *stream, struct place place)
{
	struct package_info own = { 0 };
	enum content content;

	if (!identify_content(stream, place.file_name, &content))
		return false;
	if (place.rpm && stream_starts_with(stream, 0, RPM_STRIPPED_MAGIC, strlen(RPM_STRIPPED_MAGIC)))
		return unpack_stripped_payload(unpacker, stream, place);
	place.depth +=
		content == CONTENT_DEB || content == CONTENT_RPM || (content == CONTENT_ARCHIVE && !place.is_payload);
	if (place.depth > MAX_ARCHIVE_NESTING)
		return fail("archives nest deeper than the limit of %d", MAX_ARCHIVE_NESTING);
	if (content == CONTENT_DEB || content == CONTENT_RPM)
		place.package = &own;
	switch (content) {
	case CONTENT_ELF:
	case CONTENT_BOOT_IMAGE:
		return spool_member(unpacker, stream, place);
	case CONTENT_COMPRESSED:
		return unpack_compressed(unpacker, stream, place);
	case CONTENT_RPM:
		return unpack_rpm(unpacker, stream, place);
	case CONTENT_DEB:
	case CONTENT_ARCHIVE:
		return unpack_archive(unpacker, stream, place, content == CONTENT_DEB);
	default:
		unpacker->unpacking->skipped++;
		return true;
	}
}
// NOLINTEND(misc-no-recursion)

bool unpack(const char *path, struct unpacking *unpacking)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct unpacker unpacker = { .unpacking = unpacking };
	struct package_info package = { 0 };
	struct stat status;

	if (descriptor < 0 || fstat(descriptor, &status) != 0)
		return fail_errno("cannot open");
	unpacker.expansion.packed_size = (uint64_t)status.st_size;
	file_stream_init(&unpacker.file, descriptor);
	return unpack_stream(&unpacker, &unpacker.file.stream,
			     (struct place){ .name = "", .file_name = base_name(path), .package = &package });
}
