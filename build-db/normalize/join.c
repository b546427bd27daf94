#include "build-db/normalize/join.h"

#include "build-db/normalize/passes.h"
#include "common/error.h"

/* Sections are told apart by name, address, and how many like them came before. */
struct section_identity {
	const char *name;
	uint64_t address, occurrence;
};

static uint32_t identify_section(struct record_set *identities, uint32_t *occurrences, const struct section *section,
				 uint64_t shift)
{
	struct section_identity identity = { section->name, section->address + shift, 0 };
	uint32_t first = record_set_add(identities, &identity, sizeof(identity));

	identity.occurrence = occurrences[first]++;
	return record_set_add(identities, &identity, sizeof(identity));
}

static bool match_sections(struct join *join)
{
	const struct object *base = join->base;
	const struct object *other = join->other;
	size_t limit = base->sections.count + other->sections.count + 1;
	CLEANUP(record_set_deinit) struct record_set identities = { 0 };
	auto_free uint32_t *occurrences = must_allocate(limit, sizeof(uint32_t));

	vector_each (section, &base->sections)
		identify_section(&identities, occurrences, section, 0);
	memset(occurrences, 0, limit * sizeof(uint32_t));
	for (uint32_t number = 1; number <= other->sections.count; number++) {
		const struct section *section = object_section(other, number);
		uint32_t match = identify_section(&identities, occurrences, section, join->shift);
		bool is_text = equal(section->name, ".text") && has_real_sections(base) && has_real_sections(other);

		if (match <= base->sections.count)
			join->sections[number] = match;
		if (is_text && (!join->sections[number] || object_section(base, match)->size != section->size))
			return fail("its code lies elsewhere than in the file already indexed with this build ID; "
				    "if prelink has moved it, index it in a database of its own");
	}
	return true;
}

static const struct section *text_of(const struct object *object)
{
	vector_each (section, &object->sections)
		if (equal(section->name, ".text"))
			return section;
	return NULL;
}

uint64_t prelink_shift(const struct object *runtime, const struct object *debug)
{
	const struct section *moved = text_of(runtime);
	const struct section *linked = text_of(debug);

	if (runtime->kind != KIND_BINARY || !(runtime->flags & ~debug->flags & OBJECT_HAS_FILE_OFFSETS) || !moved ||
	    !linked || moved->size != linked->size || (moved->address - linked->address) % SMALLEST_PAGE)
		return 0;
	return moved->address - linked->address;
}

bool join_init(struct join *join, const struct object *base, const struct object *other)
{
	*join = (struct join){ .base = base,
			       .other = other,
			       .shift = prelink_shift(base, other),
			       .sections = must_allocate(other->sections.count + 1, sizeof(uint32_t)) };
	find_section_spans(base, &join->base_spans);
	find_section_spans(other, &join->other_spans);
	return match_sections(join);
}

void join_deinit(struct join *join)
{
	free(join->sections);
	vector_free(&join->base_spans);
	vector_free(&join->other_spans);
}

uint32_t translate_key_in(const struct join *join, uint32_t section, uint64_t *key)
{
	const struct section *from = object_section(join->other, section);

	if (join->sections[section]) {
		*key += object_section(join->base, join->sections[section])->key - from->key;
		return join->sections[section];
	}
	*key += join->shift;

	const struct interval *span = interval_at(&join->base_spans, *key);

	return span && from->key == from->address && object_section(join->base, span->value)->address == span->start
		       ? span->value
		       : 0;
}

bool translate_key(const struct join *join, uint64_t *key)
{
	const struct interval *span = interval_at(&join->other_spans, *key);

	return span && translate_key_in(join, span->value, key);
}

/* Keys from `start` to `end` in the base are `shift` above the other source's. */
struct moved_span {
	uint64_t start, end, shift;
};

static void copy_span(const map_rows *rows, const struct moved_span *span, map_rows *moved)
{
	size_t next = vector_count_up_to(rows, span->start - span->shift);
	struct map_row row = next ? rows->items[next - 1] : (struct map_row){ 0 };

	row.key = span->start;
	map_append(moved, row);
	for (; next < rows->count && rows->items[next].key < span->end - span->shift; next++) {
		row = rows->items[next];
		row.key += span->shift;
		map_append(moved, row);
	}
	map_append(moved, (struct map_row){ .key = span->end });
}

void translate_map(const struct join *join, map_rows *rows)
{
	VECTOR(struct moved_span) spans = { 0 };
	map_rows moved = { 0 };
	uint64_t reached = 0;

	vector_each (span, &join->other_spans) {
		const struct section *from = object_section(join->other, span->value);
		uint32_t match = join->sections[span->value];
		uint64_t shift = match ? object_section(join->base, match)->key - from->key : join->shift;

		if (match || from->key == from->address)
			vector_push(&spans, (struct moved_span){ span->start + shift, span->end + shift, shift });
	}
	vector_sort_by_key(&spans);
	vector_each (span, &spans)
		if (span->start >= reached && span->start < span->end) {
			copy_span(rows, span, &moved);
			reached = span->end;
		}
	vector_free(&spans);
	vector_free(rows);
	*rows = moved;
}
