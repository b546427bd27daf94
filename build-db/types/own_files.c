#include "build-db/types/own_files.h"

#include "common/text.h"

static const char *path_of(const struct source_file *file, text *path)
{
	path->count = 0;
	if (file->folder && *or_empty(file->name) != '/') {
		put(path, file->folder);
		put_char(path, '/');
	}
	put(path, or_empty(file->name));
	return text_string(path);
}

/* A module may have an `include` folder too, so the kernel's is known by a header that every unit uses. */
static char *find_kernel_root(const struct line_table *table, text *path)
{
	static const char header[] = "include/linux/types.h";

	vector_each (file, &table->files)
		if (file->name && ends_with(file->name, "types.h") && ends_with(path_of(file, path), header))
			return must_copy_part(path->items, path->count - strlen(header));
	return NULL;
}

void find_own_files(const struct line_table *table, own_files *files)
{
	auto_text text buffer = { 0 };
	auto_free char *root = find_kernel_root(table, &buffer);

	files->count = 0;
	vector_each (file, &table->files) {
		const char *path = path_of(file, &buffer);
		const char *inside = root && starts_with(path, root) ? path + strlen(root) : "";

		vector_push(files, !starts_with(inside, "include/") &&
					   !(starts_with(inside, "arch/") && strstr(inside, "/include/")));
	}
}
