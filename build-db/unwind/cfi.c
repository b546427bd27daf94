/* The CIEs and FDEs of `.eh_frame` and `.debug_frame`. cfi_program.c runs their instructions. */
#include "build-db/unwind/cfi.h"

#include <dwarf.h>
#include <inttypes.h>

#include "common/error.h"

/* A CIE is read again whenever the FDEs change from one to another. Real ones have about 20 bytes. */
#define MAX_CIE_SIZE 1024

struct entry {
	struct cursor content; /* after the ID */
	bool is_cie;
	uint64_t cie_offset;
};

static uint64_t offset_of(const struct cfi_section *section, const struct cursor *cursor)
{
	return (uint64_t)(cursor->next - section->bytes.next);
}

static uint64_t read_encoded_number(const struct cfi_section *section, struct cursor *cursor, unsigned encoding)
{
	unsigned form = encoding & 7;
	unsigned size = form == DW_EH_PE_absptr ? section->architecture->address_size : 1U << (form - 1);

	if (form == DW_EH_PE_uleb128)
		return cursor_leb128(cursor, encoding & DW_EH_PE_signed);
	if (form > DW_EH_PE_udata8) {
		cursor_overrun(cursor);
		return 0;
	}
	return encoding & DW_EH_PE_signed ? (uint64_t)cursor_signed(cursor, size) : cursor_unsigned(cursor, size);
}

uint64_t read_encoded_address(const struct cfi_section *section, struct cursor *cursor, unsigned encoding)
{
	uint64_t base = 0;

	if ((encoding & 0xf0) == DW_EH_PE_pcrel)
		base = section->address + offset_of(section, cursor);
	else if (encoding & 0xf0)
		cursor_overrun(cursor);
	return (base + read_encoded_number(section, cursor, encoding)) & address_mask(section->architecture);
}

/* An entry of length 0 comes out as an empty CIE. */
static bool next_entry(const struct cfi_section *section, struct cursor *entries, struct entry *entry)
{
	uint64_t length = cursor_unsigned(entries, 4);
	bool is_long = length == UINT32_MAX;

	entry->content = cursor_part(entries, is_long ? cursor_unsigned(entries, 8) : length);
	entry->is_cie = true;
	if (!cursor_left(&entry->content))
		return !entries->has_overrun;

	uint64_t position = offset_of(section, &entry->content);
	uint64_t id = cursor_unsigned(&entry->content, is_long ? 8 : 4);

	if (section->origin == FROM_EH_FRAME) {
		entry->is_cie = !id;
		entry->cie_offset = position - id;
	} else {
		entry->is_cie = id == (is_long ? UINT64_MAX : UINT32_MAX);
		entry->cie_offset = id;
	}
	return !entry->content.has_overrun;
}

static bool read_augmentation(const struct cfi_section *section, const char *letters, struct cursor *content,
			      struct cie *cie)
{
	cie->has_augmentation_data = *letters == 'z';

	struct cursor data = cursor_part(content, cie->has_augmentation_data ? cursor_uleb128(content) : 0);

	for (letters += cie->has_augmentation_data; *letters; letters++) {
		if (*letters == 'R')
			cie->address_encoding = cursor_byte(&data);
		else if (*letters == 'P')
			read_encoded_number(section, &data, cursor_byte(&data));
		else if (*letters == 'L')
			cursor_byte(&data);
		else if (*letters == 'S')
			cie->is_signal_frame = true;
		else if (*letters != 'B' && *letters != 'G') /* aarch64's second key, and its tagged stacks */
			return false;
	}
	return !data.has_overrun;
}

static bool read_cie(const struct cfi_section *section, uint64_t offset, struct cie *cie)
{
	struct cursor entries = cursor_at(section->bytes, offset);
	struct entry entry;

	if (!next_entry(section, &entries, &entry) || !entry.is_cie || cursor_left(&entry.content) > MAX_CIE_SIZE)
		return false;

	struct cursor *content = &entry.content;
	unsigned version = cursor_byte(content);
	const char *augmentation = cursor_string(content);

	if (version != 1 && version != 3 && version != 4)
		return false;
	if (version == 4 && (cursor_byte(content) != section->architecture->address_size || cursor_byte(content)))
		return false;
	*cie = (struct cie){ .address_encoding = DW_EH_PE_absptr };
	cie->code_factor = cursor_uleb128(content);
	cie->data_factor = (uint64_t)cursor_sleb128(content);
	cie->return_column = version == 1 ? cursor_byte(content) : cursor_uleb128(content);
	return read_augmentation(section, augmentation, content, cie) && run_cie_instructions(section, *content, cie);
}

static bool read_fde(const struct cfi_section *section, const struct cie *cie, struct cursor content,
		     struct unwind_rules *rules)
{
	uint64_t start = read_encoded_address(section, &content, cie->address_encoding);
	uint64_t size = read_encoded_number(section, &content, cie->address_encoding);
	/* A signal trampoline's entry starts one instruction early, which may be before its section. */
	const struct interval *code = interval_at(section->code, cie->is_signal_frame ? start + size - 1 : start);

	if (cie->has_augmentation_data && content.next)
		cursor_bytes(&content, cursor_uleb128(&content));
	if (content.has_overrun)
		return false;
	if (!code || start >= code->end)
		return true;

	struct interval range = { start, start + min_u64(size, code->end - start) };

	if (section->functions && size)
		vector_push(section->functions,
			    (struct interval){ range.start, range.end, (uint32_t)section->functions->count + 1 });
	return run_fde_instructions(section, cie, content, range, rules);
}

bool read_cfi(const struct cfi_section *section, struct unwind_rules *rules)
{
	struct cursor entries = section->bytes;
	struct cie cie;
	bool has_cie = false;
	uint64_t cie_offset = 0;
	uint64_t bad_count = 0;
	uint64_t first_bad = 0;

	while (cursor_left(&entries) >= 4) {
		uint64_t offset = offset_of(section, &entries);
		struct entry entry;

		if (!next_entry(section, &entries, &entry))
			return fail("the entry at 0x%" PRIx64 " has a wrong length", offset);
		if (entry.is_cie)
			continue;
		if (!has_cie || entry.cie_offset != cie_offset)
			has_cie = read_cie(section, cie_offset = entry.cie_offset, &cie);
		if ((!has_cie || !read_fde(section, &cie, entry.content, rules)) && !bad_count++)
			first_bad = offset;
	}
	return !bad_count || fail("the entry at 0x%" PRIx64 " is damaged or of an unknown form (%" PRIu64 " in all)",
				  first_bad, bad_count);
}
