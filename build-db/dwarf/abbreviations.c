#include "build-db/dwarf/abbreviations.h"

#include <inttypes.h>

#include "common/error.h"

// NOLINTNEXTLINE(readability-function-size): a table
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
		[DW_AT_noreturn] = AT_NORETURN,
		[DW_AT_declaration] = AT_DECLARATION,
		[DW_AT_signature] = AT_SIGNATURE,
		[DW_AT_import] = AT_IMPORT,
		[DW_AT_encoding] = AT_ENCODING,
		[DW_AT_lower_bound] = AT_LOWER_BOUND,
		[DW_AT_bit_offset] = AT_BIT_OFFSET,
		[DW_AT_data_bit_offset] = AT_DATA_BIT_OFFSET,
		[DW_AT_containing_type] = AT_CONTAINING_TYPE,
		[DW_AT_virtuality] = AT_VIRTUALITY,
		[DW_AT_discr_value] = AT_DISCRIMINANT_VALUE,
		[DW_AT_const_value] = AT_CONST_VALUE,
		[DW_AT_external] = AT_EXTERNAL,
		[DW_AT_location] = AT_LOCATION,
		[DW_AT_frame_base] = AT_FRAME_BASE,
		[DW_AT_loclists_base] = AT_LOCATION_LISTS_BASE,
		[DW_AT_call_return_pc] = AT_CALL_RETURN_PC,
		[DW_AT_call_pc] = AT_CALL_PC,
		[DW_AT_call_origin] = AT_CALL_ORIGIN,
		[DW_AT_call_target] = AT_CALL_TARGET,
		[DW_AT_call_value] = AT_CALL_VALUE,
		[DW_AT_call_parameter] = AT_CALL_PARAMETER,
		[DW_AT_call_tail_call] = AT_CALL_TAIL_CALL,
		[DW_AT_call_all_calls] = AT_CALL_ALL_CALLS,
		[DW_AT_call_all_source_calls] = AT_CALL_ALL_CALLS,
		[DW_AT_call_all_tail_calls] = AT_CALL_ALL_CALLS,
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
	case DW_AT_GNU_call_site_target:
		return AT_CALL_TARGET;
	case DW_AT_GNU_call_site_value:
		return AT_CALL_VALUE;
	case DW_AT_GNU_tail_call:
		return AT_CALL_TAIL_CALL;
	case DW_AT_GNU_all_call_sites:
	case DW_AT_GNU_all_source_call_sites:
	case DW_AT_GNU_all_tail_call_sites:
		return AT_CALL_ALL_CALLS;
	default:
		return AT_OTHER;
	}
}

/* Half of all entries are members, so it pays not to read where they were declared. */
static bool is_wanted(unsigned tag, enum attribute attribute, bool is_lean)
{
	if (attribute == AT_DECL_FILE || attribute == AT_DECL_LINE)
		return tag != DW_TAG_member;
	return !is_lean || attribute < FIRST_COLD_ATTRIBUTE;
}

/* A value of fixed size that is not wanted only widens a gap. */
static ALWAYS_INLINE void add_step(step_list *list, struct steps *steps, struct step step, bool is_read)
{
	if (!is_read && step.encoding <= ENCODING_LARGEST_FIXED) {
		steps->last_gap += step.encoding;
		return;
	}
	step.gap = steps->last_gap;
	vector_push(list, step);
	steps->last_gap = 0;
	steps->end++;
}

static bool is_small_number(const struct step *step)
{
	return step->form == DW_FORM_data1 || step->form == DW_FORM_data2 ||
	       (!step->encoding && step->constant <= INT32_MAX);
}

static struct fixed_layout find_fixed_layout(const struct abbreviation *abbreviation, const step_list *list)
{
	struct fixed_layout layout = { .is_plain = true };
	uint64_t size = 0;
	unsigned numbers = 0;

	for (uint32_t i = abbreviation->reading.first; i < abbreviation->reading.end; i++) {
		const struct step *step = &list->items[i];
		struct field field = { (uint8_t)(size + step->gap), step->encoding };

		if (step->encoding > sizeof(uint64_t) || (step->attribute == AT_SIBLING && !step->encoding))
			return (struct fixed_layout){ 0 };
		size += (uint64_t)step->gap + step->encoding;
		if (step->attribute == AT_SIBLING) {
			layout.sibling = field;
		} else if (step->attribute == AT_NAME || step->attribute == AT_TYPE) {
			*(step->attribute == AT_NAME ? &layout.name : &layout.type) = field;
			layout.is_plain &= step->form == (step->attribute == AT_NAME ? DW_FORM_strp : DW_FORM_ref4);
		} else if (!(INCIDENTAL_ATTRIBUTES >> step->attribute & 1)) {
			layout.number = field;
			layout.constant = (uint32_t)step->constant;
			layout.is_plain &= !numbers++ && is_small_number(step);
		}
	}
	size += abbreviation->reading.last_gap;
	layout.size = (uint8_t)size;
	layout.can_skip = !abbreviation->has_children || layout.sibling.size;
	return size <= UINT8_MAX ? layout : (struct fixed_layout){ 0 };
}

static struct steps no_steps_yet(const step_list *list)
{
	return (struct steps){ (uint32_t)list->count, (uint32_t)list->count, 0 };
}

bool read_abbreviations(struct cursor bytes, struct dwarf_sizes sizes, bool is_lean, struct abbreviations *table)
{
	uint8_t encodings[DW_FORM_addrx4 + 1];

	for (size_t form = 0; form < ARRAY_COUNT(encodings); form++)
		encodings[form] = (uint8_t)encoding_of(form, sizes);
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
					     .encoding = form < ARRAY_COUNT(encodings)
								 ? encodings[form]
								 : (uint8_t)encoding_of(form, sizes),
					     .attribute = (uint8_t)attribute_of(name) };

			if (step.encoding == ENCODING_UNKNOWN)
				return fail("form 0x%" PRIx64 " is unknown", form);
			if (!is_wanted(abbreviation.tag, step.attribute, is_lean))
				step.attribute = AT_OTHER;
			step.constant =
				form == DW_FORM_implicit_const ? (uint64_t)cursor_sleb128(&bytes) : !step.encoding;
			abbreviation.attributes |= 1ULL << step.attribute;
			add_step(&table->reading, &abbreviation.reading, step, step.attribute != AT_OTHER);
			add_step(&table->skipping, &abbreviation.skipping, step, step.attribute == AT_SIBLING);
		}
		abbreviation.fixed = find_fixed_layout(&abbreviation, &table->reading);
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
