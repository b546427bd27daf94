#include "build-db/catalog/index_files.h"

#include <fcntl.h>
#include <inttypes.h>

#include "common/bytes.h"
#include "common/files.h"
#include "common/hash.h"
#include "common/scan.h"
#include "schema/catalog.h"

static char *index_file_name(const char *id, uint64_t content_hash)
{
	return must_format("%.2s/%s-%016" PRIx64 INDEX_SUFFIX, id, id, content_hash);
}

char *index_file_path(const struct store *store, const char *file)
{
	return must_format("%s/" OBJECTS_FOLDER "/%s", store->folder, file);
}

char *id_of_index_file(const char *file)
{
	return must_copy_part(base_name(file), strcspn(base_name(file), "-"));
}

char *draft_index_path(const struct store *store, const char *file)
{
	return must_format("%s/%s", store->scratch, base_name(file));
}

char *write_draft_index(const struct store *store, const char *id, const void *bytes, size_t size)
{
	uint64_t body_size = load_le64((const uint8_t *)bytes + HEADER_BODY_SIZE);
	char *file = index_file_name(id, hash_bytes((const uint8_t *)bytes + body_size, size - body_size, 0));
	auto_free char *path = draft_index_path(store, file);
	auto_close int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);

	if (descriptor >= 0 && write_fully(descriptor, bytes, size) && fsync(descriptor) == 0)
		return file;
	error_set(errno, "cannot write %s", path);
	unlink(path);
	free(file);
	return NULL;
}

bool install_draft_index(struct store *store, const char *file)
{
	auto_free char *folder = must_format("%s/" OBJECTS_FOLDER "/%.2s", store->folder, file);
	auto_free char *draft = draft_index_path(store, file);
	auto_free char *path = index_file_path(store, file);

	store->may_have_unlisted = true;
	return rename(draft, path) == 0 || (errno == ENOENT && make_folder(folder) && rename(draft, path) == 0) ||
	       fail_errno("cannot write %s", path);
}

static bool is_named_after_content(const struct symq_index *index, const char *file)
{
	const char *id = index_text(index, OBJECT_ID);
	auto_free char *expected = index_file_name(id, index_content_hash(index));

	return (is_hex_word(id) && equal(file, expected)) || index_damaged(index, "its content does not fit its name");
}

enum index_state open_stored_index(const struct store *store, const char *file, struct symq_index **index)
{
	auto_free char *path = index_file_path(store, file);

	*index = symq_index_open(path);
	if (*index && index_verify(*index) && is_named_after_content(*index, file))
		return INDEX_SOUND;
	symq_index_close(*index);
	*index = NULL;
	if (is_error_transient())
		return INDEX_UNREADABLE;
	return error_number() == ENOENT ? INDEX_MISSING : INDEX_DAMAGED;
}

bool is_unlisted(struct store *store, const char *file)
{
	auto_free char *id = id_of_index_file(file);

	return !sql_run(&store->sql, "SELECT 1 FROM object WHERE id = ? AND file = ?", id, file) &&
	       !sql_run(&store->sql, "SELECT 1 FROM retired WHERE file = ?", file);
}

static bool find_unlisted_in(struct store *store, const char *prefix, string_list *files)
{
	CLEANUP(string_list_free) string_list names = { 0 };
	auto_free char *folder = index_file_path(store, prefix);

	if (!list_folder(folder, &names))
		return false;
	vector_each (name, &names) {
		auto_free char *file = must_format("%s/%s", prefix, *name);

		if (ends_with(file, INDEX_SUFFIX) && is_unlisted(store, file))
			vector_push(files, must_copy(file));
	}
	return true;
}

bool find_unlisted_indexes(struct store *store, string_list *files)
{
	CLEANUP(string_list_free) string_list prefixes = { 0 };
	auto_free char *folder = must_format("%s/" OBJECTS_FOLDER, store->folder);

	if (!list_folder(folder, &prefixes))
		return false;
	vector_each (prefix, &prefixes)
		if (strlen(*prefix) == 2 && is_hex_word(*prefix) && !find_unlisted_in(store, *prefix, files))
			return false;
	return true;
}
