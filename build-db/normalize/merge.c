/*
 * Two sources of one object become one. What a newer reading gives replaces the older. Every other choice here is
 * symmetric, so the order of sources cannot show.
 */
#include "build-db/model/component.h"
#include "build-db/normalize/join.h"
#include "build-db/normalize/normalize.h"
#include "common/error.h"

static int compare_ages(const struct object *a, const struct object *b)
{
	ORDER_BY(a->revision, b->revision);
	ORDER_BY(a->is_read_again, b->is_read_again);
	return 0;
}

static void translate_symbols(const struct join *join, struct object *other)
{
	size_t kept = 0;

	vector_each (symbol, &other->symbols)
		if ((symbol->section = translate_key_in(join, symbol->section, &symbol->key)))
			other->symbols.items[kept++] = *symbol;
	other->symbols.count = kept;
}

static void translate_facts(const struct join *join, struct object *other)
{
	size_t kept = 0;

	vector_each (fact, &other->facts) {
		bool has_target =
			fact->kind == FACT_DESCRIPTOR || fact->kind == FACT_STUB || fact->kind == FACT_FATAL_CALL;

		if (fact->kind == FACT_MODULE_PREFIX ||
		    (translate_key(join, &fact->key) && (!has_target || translate_key(join, &fact->target))))
			other->facts.items[kept++] = *fact;
	}
	other->facts.count = kept;
}

static void join_symbols_and_facts(struct object *base, struct object *other, const struct join *join)
{
	translate_symbols(join, other);
	translate_facts(join, other);
	if (join->other_is_newer > 0)
		drop_replaced(base, other);
	else if (join->other_is_newer < 0)
		drop_replaced(other, base);
	vector_each (symbol, &other->symbols)
		vector_push(&base->symbols, *symbol);
	vector_each (fact, &other->facts)
		vector_push(&base->facts, *fact);
}

static const char *first_of(const char *a, const char *b)
{
	return !a || (b && strcmp(b, a) < 0) ? b : a;
}

static void merge_description(struct object *base, struct object *other)
{
	if (other->name_rank > base->name_rank) {
		base->name_rank = other->name_rank;
		base->strings[OBJECT_NAME] = other->strings[OBJECT_NAME];
		/* A release that was read with the name is surer than one from a path. */
		base->strings[OBJECT_RELEASE] = other->strings[OBJECT_RELEASE] ?: base->strings[OBJECT_RELEASE];
	} else if (other->name_rank == base->name_rank) {
		base->strings[OBJECT_NAME] = first_of(base->strings[OBJECT_NAME], other->strings[OBJECT_NAME]);
		base->strings[OBJECT_RELEASE] = first_of(base->strings[OBJECT_RELEASE], other->strings[OBJECT_RELEASE]);
	}
	base->strings[OBJECT_RELEASE] = base->strings[OBJECT_RELEASE] ?: other->strings[OBJECT_RELEASE];
	if (!base->lines.rows.count)
		base->strings[OBJECT_NOTE] = first_of(base->strings[OBJECT_NOTE], other->strings[OBJECT_NOTE]);
	if (other->flags & ~base->flags & OBJECT_HAS_FILE_OFFSETS) {
		vector_free(&base->segments);
		vector_each (segment, &other->segments)
			vector_push(&base->segments, *segment);
	}
	base->flags |= other->flags & ~(uint32_t)OBJECT_LINES_FROM_GO;
	if (!base->lines.rows.count)
		base->revision = (uint32_t)max_u64(base->revision, other->revision);
}

static bool is_linked(const struct object *object)
{
	return object->kind == KIND_BINARY || object->kind == KIND_KERNEL;
}

/* A bootloader's 32-bit copy of a 64-bit image, such as Xen's, has the image's build ID and nothing else of use. */
static bool is_wrapper_of(const struct object *wrapper, const struct object *image)
{
	return is_linked(wrapper) && is_linked(image) && ~wrapper->flags & image->flags & OBJECT_IS_64_BIT &&
	       !wrapper->symbols.count && !wrapper->lines.rows.count;
}

static void swap_objects(struct object *a, struct object *b)
{
	struct object first = *a;

	*a = *b;
	*b = first;
}

/* Moves the debug file's lines, and what is said of them, to where the runtime file has its code. */
static void take_lines(struct object *base, struct object *other, const struct join *join)
{
	struct lines own = base->lines;

	translate_map(join, &other->lines.rows);
	base->lines = other->lines;
	other->lines = own;
	base->strings[OBJECT_NOTE] = other->strings[OBJECT_NOTE];
	base->revision = other->revision;
	base->flags &= ~(uint32_t)OBJECT_LINES_FROM_GO;
}

bool merge_source(struct object *object, struct object *source)
{
	auto_object struct object other = *source;
	CLEANUP(join_deinit) struct join join = { 0 };

	*source = (struct object){ .pool = other.pool };
	if (is_wrapper_of(object, &other))
		swap_objects(object, &other);
	if (is_wrapper_of(&other, object))
		return true;
	if (object->strings[OBJECT_ARCH] != other.strings[OBJECT_ARCH] || is_linked(object) != is_linked(&other))
		return fail("a file of another kind or architecture is already indexed with this build ID");
	if (compare_bases(&other, object) > 0)
		swap_objects(object, &other);

	bool is_moved = prelink_shift(&other, object) != 0;

	if (is_moved)
		swap_objects(object, &other);
	if (!join_init(&join, object, &other))
		return false;
	join.other_is_newer = compare_ages(&other, object);
	if (is_moved && other.lines.rows.count)
		take_lines(object, &other, &join);
	each_component (component)
		component->join(object, &other, &join);
	join_symbols_and_facts(object, &other, &join);
	merge_description(object, &other);
	return true;
}
