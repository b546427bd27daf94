#include "query/report/nameless.h"

bool find_nameless_function(const struct symq_index *index, uint64_t key, uint64_t *start)
{
	struct fact_info fact;
	uint32_t before = 0;

	for (uint32_t after = index_fact_count(index); before < after;) {
		uint32_t middle = after - (after - before) / 2;

		if (!index_fact(index, middle, &fact))
			return false;
		if (fact.key <= key)
			before = middle;
		else
			after = middle - 1;
	}
	for (; before && index_fact(index, before, &fact); before--)
		if (fact.kind == FACT_NAMELESS_FUNCTION) {
			*start = key - fact.key < fact.size ? fact.key : *start;
			return key - fact.key < fact.size;
		}
	return false;
}
