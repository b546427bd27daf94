#include "build-db/dwarf/abbreviations.h"

#include <inttypes.h>

#include "common/error.h"

static enum attribute attribute_of(uint64_t name)
{
	static const uint8_t standard[] = {
		[DW_AT_sibling] = AT_SIBLING,
		[DW_AT_name] = AT_NAME,
		[DW_AT_linkage_name] = AT_LINKAGE_NAME,
		[DW_AT_abstract_origin] = AT_ORIGIN,
		[DW_AT_specification] = AT_SPECIFICATION,
		[DW_AT_low_pc] = AT_LOW_PC,
		[DW_AT_high_pc] = AT_HIGH_PC,
		[DW_AT_ranges] = AT_RANGES,
		[DW_AT_call_file] = AT_CALL_FILE,
		[DW_AT_call_line] = AT_CALL_LINE,
		[DW_AT_call_column] = AT_CALL_COLUMN,
		[DW_AT_decl_file] = AT_DECL_FILE,
		[DW_AT_decl_line] = AT_DECL_LINE,
		[DW_AT_type] = AT_TYPE,
		[DW_AT_byte_size] = AT_BYTE_SIZE,
		[DW_AT_bit_size] = AT_BIT_SIZE,
		[DW_AT_data_member_location] = AT_MEMBER_OFFSET,
		[DW_AT_upper_bound] = AT_UPPER_BOUND,
		[DW_AT_count] = AT_ELEMENT_COUNT,
		[DW_AT_stmt_list] = AT_LINE_TABLE,
		[DW_AT_comp_dir] = AT_FOLDER,
		[DW_AT_language] = AT_LANGUAGE,
		[DW_AT_dwo_name] = AT_SPLIT_NAME,
		[DW_AT_str_offsets_base] = AT_STRINGS_BASE,
		[DW_AT_addr_base] = AT_ADDRESSES_BASE,
		[DW_AT_rnglists_base] = AT_RANGE_LISTS_BASE,
	};

	if (name < ARRAY_COUNT(standard))
		return standard[name];
	switch (name) {
	case DW_AT_MIPS_linkage_name:
		return AT_LINKAGE_NAME;
	case DW_AT_GNU_dwo_name:
		return AT_SPLIT_NAME;
	case DW_AT_GNU_dwo_id:
		return AT_SPLIT_ID;
	case DW_AT_GNU_addr_base:
		return AT_ADDRESSES_BASE;
	case DW_AT_GNU_ranges_base:
		return AT_SPLIT_RANGES_BASE;
	default:
		return AT_OTHER;
	}
}

/* A value of fixed size that is not wanted only widens a gap. */
static ALWAYS_INLINE void add_step(step_list *list, struct steps *steps, struct step step, bool is_wanted)
{
	if (!is_wanted && step.encoding <= ENCODING_LARGEST_FIXED) {
		steps->last_gap += step.encoding;
		return;
	}
	step.gap = steps->last_gap;
	vector_push(list, step);
	steps->last_gap = 0;
	steps->end++;
}

static struct steps no_steps_yet(const step_list *list)
{
	return (struct steps){ (uint32_t)list->count, (uint32_t)list->count, 0 };
}

bool read_abbreviations(struct cursor bytes, struct dwarf_sizes sizes, struct abbreviations *table)
{
	table->by_code.count = table->reading.count = table->skipping.count = 0;
	for (uint64_t code; cursor_left(&bytes) && (code = cursor_uleb128(&bytes));) {
		struct abbreviation abbreviation = { .code = code,
						     .reading = no_steps_yet(&table->reading),
						     .skipping = no_steps_yet(&table->skipping) };

		abbreviation.tag = (uint16_t)cursor_uleb128(&bytes);
		abbreviation.has_children = cursor_byte(&bytes);
		for (;;) {
			uint64_t name = cursor_uleb128(&bytes);
			uint64_t form = cursor_uleb128(&bytes);

			if (!name && !form)
				break;
			if (unlikely(name == DW_AT_low_pc && form == DW_FORM_exprloc))
				form = FORM_ADDRESS_EXPRESSION;

			struct step step = { .form = (uint16_t)form,
					     .encoding = (uint8_t)encoding_of(form, sizes),
					     .attribute = (uint8_t)attribute_of(name) };

			if (step.encoding == ENCODING_UNKNOWN)
				return fail("form 0x%" PRIx64 " is unknown", form);
			if (form == DW_FORM_implicit_const)
				step.constant = (uint32_t)cursor_sleb128(&bytes);
			abbreviation.attributes |= 1U << step.attribute;
			add_step(&table->reading, &abbreviation.reading, step, step.attribute != AT_OTHER);
			add_step(&table->skipping, &abbreviation.skipping, step, step.attribute == AT_SIBLING);
		}
		vector_push(&table->by_code, abbreviation);
	}
	vector_sort_by_key(&table->by_code);
	return !bytes.has_overrun || fail("its abbreviations are cut short");
}

void abbreviations_deinit(struct abbreviations *table)
{
	vector_free(&table->by_code);
	vector_free(&table->reading);
	vector_free(&table->skipping);
}
