/* Address spaces over one small library, against a linear search of what was put into them. */
#include <sys/mman.h>

#include "build-db/normalize/normalize.h"
#include "build-db/write/write.h"
#include "query/space/loaders.h"
#include "tests/unit/unit.h"

#define TEXT 0x3000ULL /* the link address of the code, which is one symbol */
#define TEXT_SIZE 0x1800ULL
#define TEXT_OFFSET 0x1000ULL
#define BASE 0x7f0000000000ULL
#define ID "0123abcd"
#define IMAGE_COUNT 40
#define SPREAD 0x40000

struct world {
	struct targets targets;
	struct scope scope;
	struct target *library;
	struct symq_space *space;
};

static char *file_of(int descriptor, const void *bytes, size_t size)
{
	assert_true(write_fully(descriptor, bytes, size));
	return must_format("/proc/self/fd/%d", descriptor);
}

static struct symq_index *make_library(void)
{
	struct string_pool pool = { 0 };
	struct object object = { .pool = &pool,
				 .kind = KIND_BINARY,
				 .flags = OBJECT_IS_64_BIT | OBJECT_HAS_FILE_OFFSETS };
	auto_close int file = memfd_create("index", 0);
	auto_text text bytes = { 0 };

	object.strings[OBJECT_ID] = object_string(&object, ID);
	object.strings[OBJECT_NAME] = object_string(&object, "libdemo.so.1");
	vector_push(&object.sections,
		    (struct section){ .name = object_string(&object, ".text"), .address = TEXT, .size = TEXT_SIZE });
	vector_push(&object.segments, (struct segment){ TEXT, TEXT_SIZE, TEXT_OFFSET, TEXT_SIZE, true });
	assert_true(assign_section_keys(&object));
	vector_push(&object.symbols,
		    (struct symbol){
			    .key = TEXT, .size = TEXT_SIZE, .name = object_string(&object, "work"), .section = 1 });
	normalize(&object);
	assert_true(encode_index(&object, &bytes));
	object_deinit(&object);
	string_pool_deinit(&pool);

	auto_free char *path = file_of(file, bytes.items, bytes.count);

	return symq_index_open(path);
}

static int set_up(void **state)
{
	struct world *world = *state = must_allocate(1, sizeof(*world));

	world->library = targets_adopt_index(&world->targets, make_library());
	world->targets.lacks_database = true;
	world->scope.targets = &world->targets;
	vector_push(&world->scope.chosen, world->library);
	world->space = space_create(&world->scope);
	return 0;
}

static int tear_down(void **state)
{
	struct world *world = *state;

	space_destroy(world->space);
	scope_deinit(&world->scope);
	targets_deinit(&world->targets);
	free(world);
	return 0;
}

static void expect_offset(struct symq_space *space, uint64_t address, uint64_t offset)
{
	struct space_hit hit;

	assert_int_equal(space_find(space, address, &hit), SYMQ_FOUND);
	assert_string_equal(hit.location.symbol, "work");
	assert_int_equal(hit.location.offset, offset);
	assert_int_equal(hit.key, TEXT + offset);
}

/* Returns the image that the address lies in, or NULL. */
static const struct image *expect_miss(struct symq_space *space, uint64_t address)
{
	struct space_hit hit;

	assert_int_equal(space_find(space, address, &hit), SYMQ_ABSENT);
	return hit.mapping ? hit.mapping->image : NULL;
}

static void load_maps(struct symq_space *space, const char *maps)
{
	auto_close int file = memfd_create("maps", 0);
	auto_free char *path = file_of(file, maps, strlen(maps));

	assert_true(space_load_maps(space, path));
}

static void overlapping_mappings_in_any_order(void **state)
{
	struct world *world = *state;
	struct mapping mappings[IMAGE_COUNT];
	uint64_t random = 1;

	for (size_t count = 0; count < IMAGE_COUNT;) {
		struct image *image = space_add_image(world->space, IMAGE_MODULE, "demo", NULL, NULL);
		uint64_t start = BASE + random_below(&random, SPREAD);

		mappings[count] = (struct mapping){ start, start + random_below(&random, 8 * TEXT_SIZE), image,
						    .layer = (enum layer)random_below(&random, LAYER_COUNT) };
		assert_true(image_place_section(image, world->library, 1, start));
		assert_true(space_add_mapping(world->space, mappings[count++]));
		for (unsigned round = 0; round < 200; round++) {
			const struct mapping *near = &mappings[random_below(&random, count)];
			uint64_t edges[] = { near->start, near->start + TEXT_SIZE, near->last,
					     BASE + random_below(&random, SPREAD) };
			uint64_t address = edges[round % ARRAY_COUNT(edges)] + random_below(&random, 3) - 1;
			const struct mapping *best = NULL;
			size_t ties = 0;
			bool is_mapped = false;
			struct space_hit hit;

			for (const struct mapping *mapping = mappings; mapping < mappings + count; mapping++) {
				if (address < mapping->start || address > mapping->last)
					continue;
				is_mapped = true;
				if (address - mapping->start >= TEXT_SIZE || (best && best->layer < mapping->layer))
					continue;
				ties = best && best->layer == mapping->layer ? ties + 1 : 0;
				best = mapping;
			}
			if (!best)
				assert_int_equal(expect_miss(world->space, address) != NULL, is_mapped);
			else if (ties)
				assert_int_equal(space_find(world->space, address, &hit), SYMQ_AMBIGUOUS);
			else
				expect_offset(world->space, address, address - best->start);
		}
	}
}

static void maps_place_each_load_by_its_code(void **state)
{
	struct symq_space *space = ((struct world *)*state)->space;

	load_maps(space, "10000-11000 r--p 00000000 08:01 7 /lib/libdemo.so.1.2\n"
			 "13000-14000 r-xp 00001000 08:01 7 /lib/libdemo.so.1.2\n"
			 "14000-15000 r-xp 00002000 08:01 7 /lib/libdemo.so.1.2\n"
			 "20000-21000 r--p 00000000 08:01 7 /lib/libdemo.so.1.2\n"
			 "23000-25000 r-xp 00001000 08:01 7 /lib/libdemo.so.1.2 (deleted)\n"
			 "33000-36000 r-xp 00001000 08:01 8 /old/libdemo.so.1\n"
			 "40000-41000 r-xp 00000000 08:01 9 /lib/libother.so\n"
			 "50000-51000 rw-p 00000000 00:00 0 [heap]\n"
			 "60000-63000 r--p 00000000 08:01 7 /data/libdemo.so.1\n");
	expect_offset(space, 0x14010, 0x1010);
	expect_offset(space, 0x23010, 0x10);
	expect_offset(space, 0x61010, 0x10);
	assert_true(image_is_refused(expect_miss(space, 0x33010)));
	assert_int_equal(expect_miss(space, 0x40010)->candidates.count, 0);
	assert_int_equal(expect_miss(space, 0x50000)->kind, IMAGE_MEMORY);
	assert_null(expect_miss(space, 0x51000));
}

static void a_build_id_outweighs_a_name(void **state)
{
	struct symq_space *space = ((struct world *)*state)->space;
	struct mapping part = { BASE, BASE + 0xfff, .file_offset = TEXT_OFFSET + 0x1000, .is_executable = true };
	struct mapping whole = { 2 * BASE, 2 * BASE + 0x1fff, .file_offset = TEXT_OFFSET, .is_executable = true };
	const struct image *renamed = space_map_file(space, part, "/renamed", "0123ABCD");

	assert_non_null(space_map_file(space, whole, "/lib/libdemo.so.1", "0123abce"));
	expect_offset(space, BASE + 8, 0x1008);
	assert_int_equal(renamed->candidates.items->evidence, EVIDENCE_BUILD_ID);
	assert_string_equal(expect_miss(space, 2 * BASE)->candidates.items->contradiction,
			    "this build has another build ID");
}

static void a_slide_may_be_negative(void **state)
{
	struct symq_space *space = ((struct world *)*state)->space;

	assert_true(space_load_slide(space, -TEXT, false));
	expect_offset(space, 5, 5);
	assert_null(expect_miss(space, TEXT_SIZE));
}

static bool place_or_fail(struct symq_space *space, struct image *image, uint64_t address)
{
	unsigned *call_count = image->context;

	(void)address;
	return image_place_linked(image, *space->scope->chosen.items, BASE) && ++*call_count > 1;
}

static void a_placer_runs_when_needed_and_again_after_an_error(void **state)
{
	struct symq_space *space = ((struct world *)*state)->space;
	struct image *image = space_add_image(space, IMAGE_FILE, "lazy", NULL, NULL);
	unsigned call_count = 0;
	struct space_hit hit;

	image->place = place_or_fail;
	image->context = &call_count;
	assert_true(space_add_mapping(space, (struct mapping){ BASE, UINT64_MAX, image }));
	assert_null(expect_miss(space, BASE - 1));
	assert_int_equal(call_count, 0);
	assert_int_equal(space_find(space, BASE + TEXT, &hit), SYMQ_ERROR);
	expect_offset(space, BASE + TEXT, 0);
	expect_offset(space, BASE + TEXT + 1, 1);
	assert_int_equal(call_count, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(overlapping_mappings_in_any_order, set_up, tear_down),
		cmocka_unit_test_setup_teardown(maps_place_each_load_by_its_code, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_build_id_outweighs_a_name, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_slide_may_be_negative, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_placer_runs_when_needed_and_again_after_an_error, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
