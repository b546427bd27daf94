#include "build-db/catalog/index_files.h"

#include <dirent.h>
#include <inttypes.h>

#include "common/files.h"
#include "common/hash.h"
#include "query/lib/index.h"
#include "schema/catalog.h"

#define INDEX_SUFFIX ".symq"

char *index_file_name(const char *id, uint64_t content_hash)
{
	return must_format("%.2s/%s-%016" PRIx64 INDEX_SUFFIX, id, id, content_hash);
}

char *index_file_path(const struct store *store, const char *file)
{
	return must_format("%s/" OBJECTS_FOLDER "/%s", store->folder, file);
}

char *write_index_file(const struct store *store, const char *id, const void *bytes, size_t size)
{
	uint64_t body_size = load_le64((const uint8_t *)bytes + HEADER_BODY_SIZE);
	char *file = index_file_name(id, hash_bytes((const uint8_t *)bytes + body_size, size - body_size, 0));
	auto_free char *folder = must_format("%s/" OBJECTS_FOLDER "/%.2s", store->folder, id);
	auto_free char *temporary = must_format("%s/%s", store->scratch, base_name(file));
	auto_free char *path = index_file_path(store, file);

	if (make_folder(folder) && publish_file(temporary, path, bytes, size))
		return file;
	free(file);
	return NULL;
}

void list_index_files(const char *folder, string_list *files)
{
	for (unsigned prefix = 0; prefix <= UINT8_MAX; prefix++) {
		auto_free char *path = must_format("%s/" OBJECTS_FOLDER "/%02x", folder, prefix);
		DIR *entries = opendir(path);

		for (const struct dirent *entry; entries && (entry = readdir(entries));)
			if (ends_with(entry->d_name, INDEX_SUFFIX))
				vector_push(files, must_format("%02x/%s", prefix, entry->d_name));
		if (entries)
			closedir(entries);
	}
}

bool is_in_catalog(struct store *store, const char *file)
{
	auto_free char *id = must_copy_part(base_name(file), strcspn(base_name(file), "-"));

	return sql_run(&store->sql, "SELECT 1 FROM object WHERE id = ? AND file = ?", "ss", id, file);
}

bool remove_unnamed_files(struct store *store, const string_list *files)
{
	bool done = true;

	vector_each (file, files) {
		auto_free char *path = index_file_path(store, *file);

		/* The name may come from a catalog that somebody has edited. */
		if (strstr(*file, "..") || !ends_with(*file, INDEX_SUFFIX) || is_in_catalog(store, *file))
			continue;
		done &= unlink(path) == 0 || errno == ENOENT;
	}
	return done;
}
