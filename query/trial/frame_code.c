#include "query/trial/frame_code.h"

#include "common/arch.h"
#include "query/lib/unwind_rules.h"

/* Tools move a return address back by one byte, or by up to one instruction. */
#define MAX_MOVED_BACK 4

static bool read_code_at(const struct symq_index *index, uint64_t key, struct frame_code *code)
{
	struct symq_location here;
	enum verdict call = check_call_site(index, key);

	if (call == VERDICT_ERROR || lookup_key(index, key, &here) == SYMQ_ERROR)
		return false;
	code->call = code->call == VERDICT_FITS ? VERDICT_FITS : call;
	code->symbol = here.symbol;
	code->starts_function |= here.symbol && !here.offset;
	if (call == VERDICT_FITS || index_is_kernel_code(index))
		return true;

	enum symq_status marked = index_is_signal_frame(index, key);

	code->is_signal_return |=
		marked == SYMQ_FOUND || (!here.offset && has_user_role(here.symbol, RETURNS_FROM_SIGNAL));
	return marked != SYMQ_ERROR;
}

bool read_frame_code(const struct answer *answer, bool is_moved_back, struct frame_code *code)
{
	const struct architecture *architecture = architecture_named(answer->target->entry.arch);
	uint64_t reach = architecture && architecture->instruction_alignment == 1 ? 1 : MAX_MOVED_BACK;
	uint64_t key;

	*code = (struct frame_code){ .call = VERDICT_UNKNOWN };
	if (!location_key(answer->target->index, &answer->location, &key))
		return false;
	if (!is_moved_back)
		return read_code_at(answer->target->index, key + answer->is_return, code);
	for (uint64_t ahead = 1; ahead <= reach; ahead++)
		if (!read_code_at(answer->target->index, key + ahead, code))
			return false;
	return true;
}
