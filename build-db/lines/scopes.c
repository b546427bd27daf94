#include "build-db/lines/scopes.h"

#include "common/bounds.h"
#include "common/text.h"

void scope_maker_start_unit(struct scope_maker *maker, const char *folder)
{
	size_t file_count = maker->table->files.count;

	maker->folder = folder;
	record_set_clear(&maker->scopes);
	maker->has_overlong_name = false;
	vector_reserve(&maker->paths, file_count);
	memset((void *)maker->paths.items, 0, file_count * sizeof(*maker->paths.items));
}

void scope_maker_forget_names(struct scope_maker *maker)
{
	record_set_deinit(&maker->seen);
	maker->functions.count = 0;
}

static const char *make_path(struct scope_maker *maker, const struct source_file *file)
{
	const char *unit_folder = maker->folder;
	auto_text text whole = { 0 };

	if (unit_folder) {
		put(&whole, unit_folder);
		put_char(&whole, '/');
	}
	size_t prefix_length = whole.count;

	if (*file->name != '/' && file->folder) {
		put(&whole, file->folder);
		put_char(&whole, '/');
	}
	put(&whole, file->name);

	const char *path = text_string(&whole);
	const char *own = path + prefix_length;

	/* A relative folder may be the unit's itself. */
	if (*own == '/' || strncmp(own, path, prefix_length) == 0)
		path = own;
	pthread_mutex_lock(&maker->context->lock);
	path = string_pool_add(maker->context->pool, path, strlen(path));
	pthread_mutex_unlock(&maker->context->lock);
	return path;
}

static const char *path_of(struct scope_maker *maker, uint32_t file)
{
	if (file >= maker->table->files.count)
		return NULL;
	if (!maker->paths.items[file] && *or_empty(maker->table->files.items[file].name))
		maker->paths.items[file] = make_path(maker, &maker->table->files.items[file]);
	return maker->paths.items[file];
}

static uint32_t add_function(struct scope_maker *maker, struct function function)
{
	struct dwarf_context *context = maker->context;
	size_t length = strnlen(or_empty(function.name), MAX_NAME_LENGTH + 1);

	if (length > MAX_NAME_LENGTH)
		return 0;
	pthread_mutex_lock(&context->lock);
	function.name = length ? string_pool_add(context->pool, function.name, length) : NULL;

	uint32_t number = record_set_add(&context->functions, &function, sizeof(function));

	pthread_mutex_unlock(&context->lock);
	return number;
}

static uint32_t function_of(struct scope_maker *maker, struct function_name *named, uint32_t file)
{
	if (named->latest_function && named->latest_file == file)
		return named->latest_function;

	struct function function = { .name = named->name,
				     .file = path_of(maker, file),
				     .declared_line = named->declared_line,
				     .unmangled = named->unmangled,
				     .never_returns = named->never_returns };
	uint32_t number = record_set_add(&maker->seen, &function, sizeof(function));

	if (number > maker->functions.count)
		vector_push(&maker->functions, add_function(maker, function));
	named->latest_file = file;
	named->latest_function = maker->functions.items[number - 1];
	maker->has_overlong_name |= !named->latest_function;
	return named->latest_function;
}

uint32_t make_scope(struct scope_maker *maker, uint32_t number, uint32_t file) // NOLINT(misc-no-recursion)
{
	struct call outside = { 0 };
	struct function_name nameless = { 0 };
	struct call *call = number ? &maker->tree->calls.items[number - 1] : &outside;
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a call that has a number is in the tree
	struct function_name *named = number ? &maker->tree->names.items[call->name - 1] : &nameless;
	struct call_scope scope = { .function = function_of(maker, named, file) };

	/* MAX_INLINE_DEPTH bounds the recursion. */
	if (call->caller) {
		scope.caller = scope_of(maker, call->caller, call->file);
		scope.call_line = call->line;
		scope.call_column = call->column;
	}
	call->latest_file = file;
	return call->latest_scope = record_set_add(&maker->scopes, &scope, sizeof(scope));
}

void scope_maker_deinit(struct scope_maker *maker)
{
	record_set_deinit(&maker->seen);
	record_set_deinit(&maker->scopes);
	vector_free(&maker->functions);
	vector_free(&maker->paths);
}
