/* The symbol map: every byte of every section is in a symbol, in a region or in a plain gap. */
#include "build-db/normalize/passes.h"

struct painter {
	struct object *object;
	interval_list symbols; /* flattened */
	map_rows places;
	size_t next_symbol;
};

static void paint(struct painter *painter, uint64_t key, uint32_t number, enum place_kind kind)
{
	map_append(&painter->places, (struct map_row){ key, { [MAP_PLACE] = number << PLACE_KIND_BITS | kind } });
}

/* A sizeless symbol inside a sized one is a label, and takes nothing from it. */
static void find_named_ranges(const struct object *object, interval_list *ranges)
{
	interval_list covered = { 0 };

	find_covered(object, &covered);
	vector_each (symbol, &object->symbols)
		if (is_placed(symbol) && (symbol->flags & (SYMBOL_SIZELESS | SYMBOL_ALIAS)) == SYMBOL_SIZELESS &&
		    !interval_at(&covered, symbol->key))
			vector_push(ranges, (struct interval){ symbol->key, symbol->key + symbol->size,
							       symbol_number(object, symbol) });
	vector_each (range, &covered)
		vector_push(ranges, *range);
	flatten_intervals(ranges);
	vector_free(&covered);
}

static void paint_region(struct painter *painter, uint64_t key, struct region region)
{
	if (region.kind != REGION_UNMARKED || region.owner) {
		vector_push(&painter->object->regions, region);
		paint(painter, key, (uint32_t)painter->object->regions.count, PLACE_REGION);
	} else if (region.after) {
		paint(painter, key, region.after, PLACE_AFTER_SYMBOL);
	} else {
		paint(painter, key, region.section, PLACE_SECTION_START);
	}
}

/* A gap is cut where a mapping mark stands, and where a stub starts or ends. */
static void paint_gap(struct painter *painter, uint64_t start, uint64_t end, struct region region)
{
	const struct object *object = painter->object;
	size_t next = start ? vector_count_up_to(&object->facts, start - 1) : 0;
	uint64_t stub_end = end;

	region.key = start;
	for (uint64_t key = start; key < end;) {
		for (; next < object->facts.count && object->facts.items[next].key == key; next++) {
			const struct fact *fact = &object->facts.items[next];
			const struct interval *owner = interval_at(&painter->symbols, fact->target);

			if (is_mark(fact)) {
				region.key = key;
				region.kind = fact->kind == FACT_CODE_MARK ? REGION_CODE : REGION_DATA;
			} else if (fact->kind == FACT_STUB && owner) {
				region.owner = owner->value;
				region.branch_key = fact->target;
				stub_end = key + min_u64(max_u64(fact->size, 1), end - key);
			}
		}
		paint_region(painter, key, region);
		while (next < object->facts.count && object->facts.items[next].key < end &&
		       object->facts.items[next].kind >= FACT_NAMELESS_FUNCTION)
			next++;
		key = min_u64(stub_end, next < object->facts.count ? object->facts.items[next].key : end);
		if (key == stub_end) {
			region.branch_key = region.owner = 0;
			stub_end = end;
		}
	}
}

static void paint_section(struct painter *painter, const struct interval *section)
{
	struct region gap = { .section = section->value };
	uint64_t key = section->start;

	for (; painter->next_symbol < painter->symbols.count; painter->next_symbol++) {
		const struct interval *range = &painter->symbols.items[painter->next_symbol];

		if (range->start >= section->end)
			break;
		paint_gap(painter, key, range->start, gap);
		paint(painter, range->start, range->value, PLACE_SYMBOL);
		gap.after = range->value;
		key = range->end;
	}
	paint_gap(painter, key, section->end, gap);
	map_append(&painter->places, (struct map_row){ .key = max_u64(key, section->end) });
}

/* Cuts the places again wherever the kernel would print another symbol. */
static void add_printed(struct object *object, const map_rows *places, const interval_list *printed)
{
	size_t next = 0;

	vector_each (place, places) {
		uint64_t end = place->values[MAP_PLACE] ? place[1].key : place->key;
		struct map_row row = *place;

		map_append(&object->places, row);
		for (; next < printed->count && row.key < end && printed->items[next].start < end; next++) {
			const struct interval *interval = &printed->items[next];

			if (interval->end <= place->key)
				continue;
			row.key = max_u64(interval->start, place->key);
			row.values[MAP_KALLSYMS] = interval->value;
			map_append(&object->places, row);
			if (interval->end >= end)
				break;
			row.key = interval->end;
			row.values[MAP_KALLSYMS] = 0;
			map_append(&object->places, row);
		}
	}
}

void flatten_places(struct object *object, const interval_list *printed)
{
	struct painter painter = { .object = object };
	interval_list sections = { 0 };

	find_named_ranges(object, &painter.symbols);
	find_section_spans(object, &sections);
	vector_each (section, &sections)
		paint_section(&painter, section);
	add_printed(object, &painter.places, printed);
	vector_free(&sections);
	vector_free(&painter.symbols);
	vector_free(&painter.places);
}
