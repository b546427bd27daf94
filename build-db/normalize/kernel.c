/* What makes an object a kernel, and where its source tree was. */
#include "build-db/normalize/passes.h"
#include "common/scan.h"

static void read_banner(struct object *object, const struct fact *banner)
{
	const char *cursor = or_empty(banner->text);
	struct span release;

	if (!scan_literal(&cursor, "Linux version ") || !scan_word(&cursor, &release))
		return;
	object->strings[OBJECT_BANNER] = banner->text;
	object->strings[OBJECT_RELEASE] = string_pool_add(object->pool, release.start, release.length);
}

/* The folder above a header that every kernel file includes. Of several, the shortest, whatever their order. */
static void find_source_folder(struct object *object)
{
	struct span best = { "", 0 };

	vector_each (function, &object->lines.functions) {
		const char *marker = function->file ? strstr(function->file, "/include/linux/") : NULL;
		size_t length = marker ? (size_t)(marker - function->file) : 0;

		if (length && (!best.length || length < best.length ||
			       (length == best.length && memcmp(function->file, best.start, length) < 0)))
			best = (struct span){ function->file, length };
	}
	object->strings[OBJECT_SOURCE_FOLDER] =
		best.length ? string_pool_add(object->pool, best.start, best.length) : NULL;
}

void identify_kernel(struct object *object)
{
	const char *name = object_string(object, "linux_banner");

	vector_each (symbol, &object->symbols) {
		if (symbol->name != name || object->kind == KIND_MODULE || object->kind == KIND_RELOCATABLE)
			continue;
		const struct fact *banner = fact_at(object, FACT_BANNER, symbol->key);

		object->kind = KIND_KERNEL;
		if (banner)
			read_banner(object, banner);
	}
	if (object->kind == KIND_KERNEL) {
		object->strings[OBJECT_NAME] = object_string(object, "vmlinux");
		object->name_rank = NAMED_BY_CONTENT;
	}
	if (object->kind == KIND_KERNEL || object->kind == KIND_MODULE)
		find_source_folder(object);
	else
		object->strings[OBJECT_RELEASE] = object->strings[OBJECT_BUILD_FOLDER] = NULL;
}

void prefer_symbol_table(struct object *object)
{
	size_t counts[ORIGIN_COUNT] = { 0 };
	size_t kept = 0;

	vector_each (symbol, &object->symbols)
		counts[symbol->origin]++;
	/* A table that was partly stripped has far fewer. */
	if (!counts[ORIGIN_KALLSYMS] || counts[ORIGIN_SYMTAB] < counts[ORIGIN_KALLSYMS] / 2)
		return;
	vector_each (symbol, &object->symbols)
		if (symbol->origin != ORIGIN_KALLSYMS)
			object->symbols.items[kept++] = *symbol;
	object->symbols.count = kept;
}
