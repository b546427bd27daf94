#include "build-db/model/intervals.h"
#include "tests/unit/unit.h"

#define SPAN 200

static void check_against_painting(uint64_t seed, uint64_t base)
{
	uint32_t painted[SPAN] = { 0 };
	interval_list intervals = { 0 };

	for (uint64_t left = random_below(&seed, 40); left; left--) {
		uint64_t start = random_below(&seed, SPAN);
		uint64_t end = min_u64(SPAN, start + random_below(&seed, 1 + random_below(&seed, SPAN)));
		uint32_t value = (uint32_t)random_below(&seed, 12) + 1;

		vector_push(&intervals, (struct interval){ base + start, base + end, value });
		for (uint64_t key = start; key < end; key++)
			painted[key] = (uint32_t)max_u64(painted[key], value);
	}
	flatten_intervals(&intervals);
	for (uint64_t key = 0; key < SPAN; key++) {
		const struct interval *found = interval_at(&intervals, base + key);

		assert_int_equal(found ? found->value : 0, painted[key]);
	}
	vector_each (piece, &intervals) {
		assert_true(piece->start < piece->end);
		assert_true(piece == intervals.items || piece[-1].end < piece->start ||
			    (piece[-1].end == piece->start && piece[-1].value != piece->value));
	}
	vector_free(&intervals);
}

static void highest_value_wins_in_the_fewest_pieces(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 500; seed++)
		check_against_painting(seed, 0);
}

static void likewise_at_the_top_of_the_address_space(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 500; seed++)
		check_against_painting(seed, UINT64_MAX - SPAN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(highest_value_wins_in_the_fewest_pieces),
		cmocka_unit_test(likewise_at_the_top_of_the_address_space),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
