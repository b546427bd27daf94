/* Two sources of one object become one. Each choice here is symmetric, so their order cannot show. */
#include "build-db/model/component.h"
#include "build-db/normalize/join.h"
#include "build-db/normalize/normalize.h"
#include "common/error.h"

/* Positive if `a` is the better base: the one whose lines, and so whose keys, are kept. */
static int compare_bases(const struct object *a, const struct object *b)
{
	ORDER_BY(a->lines.rows.count > 0, b->lines.rows.count > 0);
	if (a->lines.rows.count) {
		ORDER_BY(!a->strings[OBJECT_NOTE], !b->strings[OBJECT_NOTE]);
		ORDER_BY(a->revision, b->revision);
		ORDER_BY(a->lines.rows.count, b->lines.rows.count);
	}
	ORDER_BY(has_real_sections(a), has_real_sections(b));
	ORDER_BY(a->sections.count, b->sections.count);
	return 0;
}

static void join_symbols(struct object *base, struct object *other, const struct join *join)
{
	vector_each (symbol, &other->symbols)
		if ((symbol->section = translate_key_in(join, symbol->section, &symbol->key)))
			vector_push(&base->symbols, *symbol);
}

static void join_facts(struct object *base, struct object *other, const struct join *join)
{
	vector_each (fact, &other->facts) {
		bool has_target = fact->kind == FACT_DESCRIPTOR || fact->kind == FACT_STUB;

		if (fact->kind == FACT_MODULE_PREFIX ||
		    (translate_key(join, &fact->key) && (!has_target || translate_key(join, &fact->target))))
			vector_push(&base->facts, *fact);
	}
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
	base->flags |= other->flags;
	if (!base->lines.rows.count)
		base->revision = (uint32_t)max_u64(base->revision, other->revision);
}

static bool is_linked(const struct object *object)
{
	return object->kind == KIND_BINARY || object->kind == KIND_KERNEL;
}

bool merge_source(struct object *object, struct object *source)
{
	auto_object struct object other = *source;

	*source = (struct object){ .pool = other.pool };
	if (object->strings[OBJECT_ARCH] != other.strings[OBJECT_ARCH] || is_linked(object) != is_linked(&other))
		return fail("a file of another kind or architecture is already indexed with this build ID");
	if (compare_bases(&other, object) > 0) {
		struct object better = other;

		other = *object;
		*object = better;
	}

	CLEANUP(join_deinit) struct join join;

	if (!join_init(&join, object, &other))
		return false;
	join.other_is_newer = (other.revision > object->revision) - (other.revision < object->revision);
	each_component (component)
		component->join(object, &other, &join);
	join_symbols(object, &other, &join);
	join_facts(object, &other, &join);
	merge_description(object, &other);
	return true;
}
