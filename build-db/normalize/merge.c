/* Two sources of one object become one. Each choice here is symmetric, so their order cannot show. */
#include "build-db/normalize/normalize.h"
#include "build-db/normalize/passes.h"
#include "common/error.h"

static bool has_real_sections(const struct object *object)
{
	return object->sections.count && !(object->sections.items[0].flags & SECTION_INVENTED);
}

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

/* Sections are told apart by name, address, and how many like them came before. */
struct section_identity {
	const char *name;
	uint64_t address, occurrence;
};

static uint32_t identify_section(struct record_set *identities, uint32_t *occurrences, const struct section *section)
{
	struct section_identity identity = { section->name, section->address, 0 };
	uint32_t first = record_set_add(identities, &identity, sizeof(identity));

	identity.occurrence = occurrences[first]++;
	return record_set_add(identities, &identity, sizeof(identity));
}

/* Where a section of the other source lies in the base. */
struct translation {
	uint32_t *sections; /* by the other's number; 0 where the base has no such section */
	interval_list base_spans, other_spans;
};

static bool match_sections(const struct object *base, const struct object *other, struct translation *translation)
{
	size_t limit = base->sections.count + other->sections.count + 1;
	CLEANUP(record_set_deinit) struct record_set identities = { 0 };
	auto_free uint32_t *occurrences = must_allocate(limit, sizeof(uint32_t));

	vector_each (section, &base->sections)
		identify_section(&identities, occurrences, section);
	memset(occurrences, 0, limit * sizeof(uint32_t));
	for (uint32_t number = 1; number <= other->sections.count; number++) {
		const struct section *section = object_section(other, number);
		uint32_t match = identify_section(&identities, occurrences, section);
		bool is_text = equal(section->name, ".text") && has_real_sections(base);

		if (match <= base->sections.count)
			translation->sections[number] = match;
		if (is_text && (!translation->sections[number] || object_section(base, match)->size != section->size))
			return fail("its code lies elsewhere than in the file already indexed with this build ID");
	}
	return true;
}

/* Returns the key's section in the base, or 0 if it has no place there. */
static uint32_t translate(const struct object *base, const struct object *other, const struct translation *translation,
			  uint32_t section, uint64_t *key)
{
	const struct section *from = object_section(other, section);

	if (translation->sections[section]) {
		*key += object_section(base, translation->sections[section])->key - from->key;
		return translation->sections[section];
	}
	const struct interval *span = interval_at(&translation->base_spans, *key);

	return span && from->key == from->address && object_section(base, span->value)->address == span->start
		       ? span->value
		       : 0;
}

static bool translate_key(const struct object *base, const struct object *other, const struct translation *translation,
			  uint64_t *key)
{
	const struct interval *span = interval_at(&translation->other_spans, *key);

	return span && translate(base, other, translation, span->value, key);
}

static bool merge_content(struct object *base, struct object *other)
{
	auto_free uint32_t *sections = must_allocate(other->sections.count + 1, sizeof(uint32_t));
	struct translation translation = { .sections = sections };

	if (!match_sections(base, other, &translation))
		return false;
	find_section_spans(base, &translation.base_spans);
	find_section_spans(other, &translation.other_spans);
	vector_each (symbol, &other->symbols)
		if ((symbol->section = translate(base, other, &translation, symbol->section, &symbol->key)))
			vector_push(&base->symbols, *symbol);
	vector_each (fact, &other->facts) {
		bool has_target = fact->kind == FACT_DESCRIPTOR || fact->kind == FACT_STUB;

		if (fact->kind == FACT_MODULE_PREFIX ||
		    (translate_key(base, other, &translation, &fact->key) &&
		     (!has_target || translate_key(base, other, &translation, &fact->target))))
			vector_push(&base->facts, *fact);
	}
	vector_free(&translation.base_spans);
	vector_free(&translation.other_spans);
	return true;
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
	merge_description(object, &other);
	return merge_content(object, &other);
}
