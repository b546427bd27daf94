#include "build-db/elf/dynamic.h"

#include "common/bytes.h"

bool dynamic_value(const struct elf_file *file, int64_t tag, uint64_t *value)
{
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_DYNAMIC)
			continue;
		Elf_Data *entries =
			elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);

		for (int j = 0; entries && gelf_getdyn(entries, j, &entry) && entry.d_tag != DT_NULL; j++)
			if (entry.d_tag == tag) {
				*value = entry.d_un.d_val;
				return true;
			}
		break;
	}
	return false;
}

Elf_Data *dynamic_data(const struct elf_file *file, int64_t tag, size_t size, Elf_Type type)
{
	GElf_Phdr segment;
	uint64_t address;

	if (!dynamic_value(file, tag, &address))
		return NULL;
	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
		uint64_t offset = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && offset < segment.p_filesz)
			return elf_getdata_rawchunk(file->elf, (int64_t)(segment.p_offset + offset),
						    min_u64(size, segment.p_filesz - offset), type);
	}
	return NULL;
}

Elf_Data *dynamic_strings(const struct elf_file *file)
{
	uint64_t size;

	return dynamic_value(file, DT_STRSZ, &size) ? dynamic_data(file, DT_STRTAB, size, ELF_T_BYTE) : NULL;
}

static uint64_t word_at(const struct elf_file *file, const Elf_Data *data, uint64_t index)
{
	return index < data->d_size / 4
		       ? load_integer((const uint8_t *)data->d_buf + 4 * index, 4, elf_is_big_endian(file))
		       : 0;
}

/* The GNU hash table does not say how many symbols there are: the last chain's end does. */
static size_t count_by_gnu_hash(const struct elf_file *file, const Elf_Data *table)
{
	uint64_t bucket_count = min_u64(word_at(file, table, 0), table->d_size / 4);
	uint64_t first_hashed = word_at(file, table, 1);
	uint64_t buckets = 4 + word_at(file, table, 2) * (elf_address_size(file) / 4);
	uint64_t last = 0;

	for (uint64_t i = 0; i < bucket_count; i++)
		last = max_u64(last, word_at(file, table, buckets + i));
	if (last < first_hashed)
		return first_hashed;
	for (uint64_t word = buckets + bucket_count + last - first_hashed;
	     word < table->d_size / 4 && !(word_at(file, table, word) & 1); word++)
		last++;
	return last + 1;
}

size_t dynamic_symbol_count(const struct elf_file *file)
{
	const Elf_Data *table = dynamic_data(file, DT_GNU_HASH, SIZE_MAX, ELF_T_BYTE);
	bool has_wide_words = file->header.e_machine == EM_S390 && elf_address_size(file) == 8;

	if (table)
		return count_by_gnu_hash(file, table);
	table = dynamic_data(file, DT_HASH, 16, ELF_T_BYTE);
	return table ? word_at(file, table, has_wide_words ? 3 : 1) : 0;
}
