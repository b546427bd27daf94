/* Which of two sources is the base: the one whose lines, and so whose keys, are kept. */
#include "build-db/normalize/join.h"
#include "build-db/normalize/normalize.h"
#include "common/bytes.h"

static int compare_strings(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(or_empty(a), or_empty(b));
}

/* By what they say, whatever their numbers. */
static int compare_chains(const struct lines *a, uint32_t a_scope, const struct lines *b, uint32_t b_scope)
{
	while (a_scope && b_scope) {
		const struct call_scope *left = &a->scopes.items[a_scope - 1];
		const struct call_scope *right = &b->scopes.items[b_scope - 1];
		const struct function *left_function = &a->functions.items[left->function - 1];
		const struct function *right_function = &b->functions.items[right->function - 1];
		int order = compare_strings(left_function->file, right_function->file)
				    ?: compare_strings(left_function->name, right_function->name);

		ORDER_BY(order, 0);
		ORDER_BY(left_function->declared_line, right_function->declared_line);
		ORDER_BY(left->call_line, right->call_line);
		ORDER_BY(left->call_column, right->call_column);
		a_scope = left->caller;
		b_scope = right->caller;
	}
	return (a_scope != 0) - (b_scope != 0);
}

/* Of two with as many rows. */
static int compare_lines(const struct lines *a, const struct lines *b)
{
	for (size_t i = 0; i < a->rows.count; i++) {
		const struct map_row *left = &a->rows.items[i];
		const struct map_row *right = &b->rows.items[i];
		int order = compare_chains(a, left->values[MAP_SCOPE], b, right->values[MAP_SCOPE]);

		ORDER_BY(left->key, right->key);
		ORDER_BY(left->values[MAP_LINE], right->values[MAP_LINE]);
		ORDER_BY(left->values[MAP_COLUMN], right->values[MAP_COLUMN]);
		ORDER_BY(order, 0);
	}
	return 0;
}

/* Of two with as many sections. */
static int compare_sections(const struct object *a, const struct object *b)
{
	for (size_t i = 0; i < a->sections.count; i++) {
		const struct section *left = &a->sections.items[i];
		const struct section *right = &b->sections.items[i];
		int order = compare_strings(left->name, right->name);

		ORDER_BY(left->key, right->key);
		ORDER_BY(left->size, right->size);
		ORDER_BY(order, 0);
	}
	return 0;
}

/* Rounded to a power of two, since two revisions need not make the same rows of the same DWARF. */
static unsigned named_row_magnitude(const struct lines *lines)
{
	uint64_t count = 0;

	vector_each (row, &lines->rows)
		if (row->values[MAP_SCOPE])
			count += lines->functions.items[lines->scopes.items[row->values[MAP_SCOPE] - 1].function - 1]
					 .name != NULL;
	return bit_width(count);
}

uint64_t weigh_frames(const struct lines *lines)
{
	auto_free uint64_t *of_function = must_allocate(lines->functions.count + 1, sizeof(uint64_t));
	auto_free uint64_t *of_scope = must_allocate(lines->scopes.count + 1, sizeof(uint64_t));
	const struct map_row *rows = lines->rows.items;
	uint64_t weight = 0;

	vector_each (function, &lines->functions)
		of_function[function - lines->functions.items + 1] =
			strlen(or_empty(function->name)) + strlen(or_empty(function->file));
	vector_each (scope, &lines->scopes)
		of_scope[scope - lines->scopes.items + 1] = of_function[scope->function] + of_scope[scope->caller];
	for (size_t i = 0; i + 1 < lines->rows.count; i++)
		weight += (rows[i + 1].key - rows[i].key) * of_scope[rows[i].values[MAP_SCOPE]];
	return weight;
}

/* A file that is read again does not push out fuller lines, which may be another file's and the only copy. */
int compare_bases(const struct object *a, const struct object *b)
{
	ORDER_BY(a->lines.rows.count > 0, b->lines.rows.count > 0);
	if (a->lines.rows.count) {
		/* Only DWARF has the lines of a Go program's C code. */
		ORDER_BY(b->flags & OBJECT_LINES_FROM_GO, a->flags & OBJECT_LINES_FROM_GO);
		ORDER_BY(!a->strings[OBJECT_NOTE], !b->strings[OBJECT_NOTE]);
		/* Both are partial. `.dwo` files that one reading had may be gone by the next. */
		if (a->strings[OBJECT_NOTE])
			ORDER_BY(named_row_magnitude(&a->lines), named_row_magnitude(&b->lines));
		ORDER_BY(a->revision, b->revision);

		uint64_t weights[] = { weigh_frames(&a->lines), weigh_frames(&b->lines) };

		ORDER_BY(weights[0], weights[1]);
		ORDER_BY(a->lines.rows.count, b->lines.rows.count);
	}
	ORDER_BY(has_real_sections(a), has_real_sections(b));
	ORDER_BY(a->sections.count, b->sections.count);
	ORDER_BY(a->is_read_again, b->is_read_again);

	int order = compare_lines(&a->lines, &b->lines) ?: compare_sections(a, b);

	return order ?: compare_strings(a->strings[OBJECT_BUILD_FOLDER], b->strings[OBJECT_BUILD_FOLDER]);
}
