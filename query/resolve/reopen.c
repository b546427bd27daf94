#include "query/resolve/reopen.h"

bool reopen_evicted(struct answer *answer)
{
	struct target *target = answer->target;
	struct symq_location *location = &answer->location;
	uint64_t evicted_hash = target->evicted_hash;
	const struct symq_index *index = target_index(target->evicted_from, target);
	struct section_info section;
	struct symbol_info symbol;

	if (!index)
		return false;
	if (index_content_hash(index) != evicted_hash)
		return fail("%s (%s) was indexed again while it answered; ask once more", target->entry.name,
			    target->entry.id);
	if ((location->section && !index_section(index, location_section(location), &section)) ||
	    (location->symbol && !index_symbol(index, location_symbol(location), &symbol)))
		return false;
	location->section = location->section ? section.name : NULL;
	location->symbol = location->symbol ? symbol.name : NULL;
	return true;
}
