#include "query/cause/bad_values.h"

#include <inttypes.h>

#include "query/cause/fault.h"

#define MAX_ERRNO 4095
#define POISON_DELTA 0xdead000000000000
#define EACH_BYTE 0x0101010101010101ULL

/* From include/linux/poison.h, for 64 bits. LIST_POISON2 has had three values, and LIST_POISON1 two. */
static const struct {
	uint64_t value;
	const char *meaning;
} poisons[] = {
	{ POISON_DELTA + 0x100, "LIST_POISON1: the entry was deleted from its list" },
	{ POISON_DELTA + 0x122, "LIST_POISON2: the entry was deleted from its list" },
	{ POISON_DELTA + 0x200, "LIST_POISON2: the entry was deleted from its list" },
	{ POISON_DELTA + 0x300, "TIMER_ENTRY_STATIC: the timer was never set up" },
	{ POISON_DELTA + 0x400, "TAIL_MAPPING: the page is the tail of a compound page" },
	{ POISON_DELTA + 0x100100, "LIST_POISON1: the entry was deleted from its list" },
	{ POISON_DELTA + 0x200200, "LIST_POISON2: the entry was deleted from its list" },
	{ 0x6b * EACH_BYTE, "POISON_FREE: it was read from a freed slab object" },
	{ 0xa56b6b6b6b6b6b6b, "POISON_FREE: it was read from the end of a freed slab object" },
	{ 0x5a * EACH_BYTE, "POISON_INUSE: it was read from slab memory that was never written" },
	{ 0xbb * EACH_BYTE, "a red zone: it was read from beside a free slab object" },
	{ 0xcc * EACH_BYTE, "a red zone or freed init memory: it was read from outside its object" },
	{ 0xaa * EACH_BYTE, "PAGE_POISON: it was read from a freed page, or was never set" },
	{ 0xfe * EACH_BYTE, "the pattern of a stack variable that was never set" },
};

/* container_of() subtracts a member's offset, which keeps the lowest bits. */
const char *poison_near(uint64_t value, uint64_t *poison)
{
	array_each (row, poisons)
		if (row->value - value < SMALLEST_PAGE && (row->value - value) % sizeof(uint64_t) == 0) {
			*poison = row->value;
			return row->meaning;
		}
	return NULL;
}

bool put_bad_value(text *buffer, uint64_t value, bool is_kernel)
{
	uint64_t poison;
	const char *meaning = is_kernel ? poison_near(value, &poison) : NULL;

	if (!value) {
		put(buffer, "NULL");
		return true;
	}
	put_hex(buffer, value);
	if (meaning && poison != value)
		put_format(buffer, ", %" PRIu64 " bytes before %s", poison - value, meaning);
	else if (meaning)
		put_format(buffer, ", %s", meaning);
	else if (value < SMALLEST_PAGE)
		put(buffer, ", an offset from NULL or a small number");
	else if (-value <= MAX_ERRNO && is_kernel && strerrorname_np((int)-value))
		put_format(buffer, ", ERR_PTR(-%s)%s", strerrorname_np((int)-value),
			   value % sizeof(uint64_t) ? "" : " or container_of() of NULL");
	else
		return false;
	return true;
}
