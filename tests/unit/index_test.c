/* Random objects, written and read back, against a linear search of what they were made from. */
#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>

#include "build-db/model/intervals.h"
#include "build-db/normalize/normalize.h"
#include "build-db/read/read.h"
#include "build-db/write/write.h"
#include "query/lib/hot_index.h"
#include "tests/unit/unit.h"

#define SEED_COUNT 12
#define SECTION_COUNT 3
#define SCOPE_COUNT 40
#define THREAD_COUNT 8
#define HEATING_LOOKUPS 4096

/* Keys fall within `spread` of one of `clusters` places in each section. */
static const struct shape {
	uint64_t section_size, clusters, spread, longest;
} shapes[] = {
	{ 600, 1, 600, 12 },                       /* dense */
	{ 1U << 16, 1, 1U << 16, 1U << 9 },        /* as in a program */
	{ 1ULL << 61, 1, 1ULL << 61, 1ULL << 54 }, /* sparse */
	{ 1ULL << 60, 4, 200, 20 },                /* clustered */
};

struct line_range {
	uint64_t start, end;
	uint32_t scope, line, column;
};

struct sample {
	const struct shape *shape;
	uint64_t random;
	struct string_pool pool;
	struct section sections[SECTION_COUNT];
	VECTOR(struct symbol) symbols;
	VECTOR(struct line_range) lines; /* where they overlap, the last holds */
	struct function functions[SCOPE_COUNT];
	struct call_scope scopes[SCOPE_COUNT];
	VECTOR(uint64_t) probes;
};

static uint64_t below(struct sample *sample, uint64_t bound)
{
	return random_below(&sample->random, bound);
}

static const char *random_name(struct sample *sample, const char *prefix, uint64_t bound)
{
	auto_free char *name = must_format("%s%" PRIu64, prefix, below(sample, bound));

	return string_pool_add(&sample->pool, name, strlen(name));
}

/* Its value is its section's number. Its edges are probed. */
static struct interval random_range(struct sample *sample)
{
	const struct shape *shape = sample->shape;
	uint32_t number = (uint32_t)below(sample, SECTION_COUNT) + 1;
	const struct section *section = &sample->sections[number - 1];
	uint64_t cluster = below(sample, shape->clusters) * (section->size / shape->clusters);
	uint64_t start = section->address + cluster + below(sample, shape->spread);
	uint64_t size = min_u64(below(sample, shape->longest) + 1, section_end(section) - start);
	uint64_t probes[] = { start - 1, start, start + below(sample, size), start + size - 1, start + size };

	array_each (probe, probes)
		vector_push(&sample->probes, *probe);
	return (struct interval){ start, start + size, number };
}

static void add_symbol(struct sample *sample)
{
	struct interval range = random_range(sample);
	struct symbol symbol = { .key = range.start, .size = range.end - range.start, .section = range.value };

	if (sample->symbols.count && !below(sample, 6))
		symbol = *vector_last(&sample->symbols);
	if (!below(sample, 6))
		symbol.size = 0;
	/* A name may repeat, but not at one address, where the two would be one symbol. */
	symbol.name = random_name(sample, "symbol", 1000);
	vector_each (other, &sample->symbols)
		if (other->key == symbol.key && other->name == symbol.name)
			return;
	vector_push(&sample->symbols, symbol);
}

/* An outermost function has no name, as in assembly, so that none becomes a symbol. */
static void make_scopes(struct sample *sample)
{
	for (uint32_t i = 0; i < SCOPE_COUNT; i++) {
		uint32_t caller = (uint32_t)below(sample, i + 1);

		sample->functions[i].name = caller ? random_name(sample, "inlined", 20) : NULL;
		sample->functions[i].file = random_name(sample, "/source/", 10);
		sample->scopes[i] = (struct call_scope){ .function = i + 1, .caller = caller };
		sample->scopes[i].call_line = caller ? (uint32_t)below(sample, 5000) : 0;
		sample->scopes[i].call_column = caller ? (uint32_t)below(sample, 100) : 0;
	}
}

static void add_line(struct sample *sample)
{
	struct interval range = random_range(sample);
	struct line_range line = { range.start, range.end, (uint32_t)below(sample, SCOPE_COUNT) + 1 };

	line.line = (uint32_t)below(sample, 2ULL << below(sample, 32));
	line.column = (uint32_t)below(sample, 2ULL << below(sample, 32));
	vector_push(&sample->lines, line);
}

static void make_sample(const struct shape *shape, uint64_t seed, struct sample *sample)
{
	/* One at zero, one right after it, and one at the very top. */
	uint64_t addresses[SECTION_COUNT] = { 0, shape->section_size, UINT64_MAX - shape->section_size };

	*sample = (struct sample){ .shape = shape, .random = seed };
	for (unsigned i = 0; i < SECTION_COUNT; i++)
		sample->sections[i] = (struct section){ .name = random_name(sample, ".section", 1000),
							.key = addresses[i],
							.address = addresses[i],
							.size = shape->section_size };
	make_scopes(sample);
	for (uint64_t left = seed * seed * 4; left; left--) {
		add_symbol(sample);
		add_line(sample);
	}
	vector_push(&sample->probes, UINT64_MAX);
}

static void sample_deinit(struct sample *sample)
{
	vector_free(&sample->symbols);
	vector_free(&sample->lines);
	vector_free(&sample->probes);
	string_pool_deinit(&sample->pool);
}

static void for_each_sample(void (*check)(struct sample *sample))
{
	array_each (shape, shapes)
		for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
			struct sample sample;

			make_sample(shape, seed, &sample);
			check(&sample);
			sample_deinit(&sample);
		}
}

static void give_lines(const struct sample *sample, struct lines *lines)
{
	interval_list flat = { 0 };

	array_each (function, sample->functions)
		vector_push(&lines->functions, *function);
	array_each (scope, sample->scopes)
		vector_push(&lines->scopes, *scope);
	vector_each (line, &sample->lines)
		vector_push(&flat, (struct interval){ line->start, line->end, (uint32_t)flat.count + 1 });
	flatten_intervals(&flat);
	vector_each (piece, &flat) {
		const struct line_range *line = &sample->lines.items[piece->value - 1];

		map_append(&lines->rows, (struct map_row){ piece->start, { line->scope, line->line, line->column } });
		map_append(&lines->rows, (struct map_row){ .key = piece->end });
	}
	vector_free(&flat);
}

/* The two files of an object share a third of its symbols. */
enum part {
	STRIPPED_FILE,
	DEBUG_FILE,
	WHOLE_FILE = 3
};

static struct object source_of(struct sample *sample, enum part part)
{
	struct object object = { .pool = &sample->pool };

	object.strings[OBJECT_ID] = object_string(&object, "0123");
	array_each (section, sample->sections)
		vector_push(&object.sections, *section);
	assert_true(assign_section_keys(&object));
	for (size_t i = 0; i < sample->symbols.count; i++)
		if (i % 3 != part)
			vector_push(&object.symbols, sample->symbols.items[i]);
	if (part != STRIPPED_FILE)
		give_lines(sample, &object.lines);
	return object;
}

static struct symq_index *index_of(struct object object)
{
	auto_close int file = memfd_create("index", 0);
	auto_free char *path = must_format("/proc/self/fd/%d", file);
	auto_text text bytes = { 0 };

	normalize(&object);
	assert_true(encode_index(&object, &bytes) && write_fully(file, bytes.items, bytes.count));
	object_deinit(&object);

	struct symq_index *index = symq_index_open(path);

	assert_non_null(index);
	return index;
}

/* The last to start, then the shortest, then the first by name. */
static const struct symbol *inner_of(const struct symbol *a, const struct symbol *b)
{
	if (!a || a->key != b->key)
		return a && a->key > b->key ? a : b;
	if (a->size != b->size)
		return a->size < b->size ? a : b;
	return strcmp(a->name, b->name) < 0 ? a : b;
}

static const struct symbol *sized_symbol_at(const struct sample *sample, uint64_t address)
{
	const struct symbol *best = NULL;

	vector_each (symbol, &sample->symbols)
		if (address - symbol->key < symbol->size)
			best = inner_of(best, symbol);
	return best;
}

/* A sizeless symbol runs on to the next one, unless it is a label inside a sized one. */
static const struct symbol *symbol_at(const struct sample *sample, uint32_t section, uint64_t address)
{
	const struct symbol *best = sized_symbol_at(sample, address);

	if (best)
		return best;
	vector_each (symbol, &sample->symbols)
		if (symbol->section == section && symbol->key <= address)
			best = inner_of(best, symbol);
	return best && !sized_symbol_at(sample, best->key) ? best : NULL;
}

static void check_frames(const struct sample *sample, const struct symq_index *index, struct symq_location location)
{
	struct line_range expected = { 0 };
	struct symq_frame frame;

	vector_each (line, &sample->lines)
		if (line->start <= location.address && location.address < line->end)
			expected = *line;
	while (expected.scope) {
		const struct call_scope *scope = &sample->scopes[expected.scope - 1];
		const struct function *function = &sample->functions[scope->function - 1];

		assert_int_equal(symq_next_frame(index, &location, &frame), SYMQ_FOUND);
		assert_string_equal(frame.function, function->name ?: location.symbol);
		assert_string_equal(frame.file, function->file);
		assert_int_equal(frame.line, expected.line);
		assert_int_equal(frame.column, expected.column);
		expected = (struct line_range){ 0, 0, scope->caller, scope->call_line, scope->call_column };
	}
	assert_int_equal(symq_next_frame(index, &location, &frame), SYMQ_ABSENT);
}

static void check_address(const struct sample *sample, const struct symq_index *index, uint64_t address)
{
	struct symq_location location;
	uint32_t section = SECTION_COUNT;

	while (section && address - sample->sections[section - 1].address >= sample->shape->section_size)
		section--;

	const struct symbol *symbol = symbol_at(sample, section, address);

	assert_int_equal(symq_lookup(index, address, &location), symbol    ? SYMQ_FOUND
								 : section ? SYMQ_GAP
									   : SYMQ_ABSENT);
	if (section)
		assert_string_equal(location.section, sample->sections[section - 1].name);
	if (!symbol)
		return;
	assert_string_equal(location.symbol, symbol->name);
	assert_int_equal(location.offset, address - symbol->key);
	assert_true(symbol->size ? location.size == symbol->size : location.flags & SYMQ_SIZE_GUESSED);
	check_frames(sample, index, location);
}

static void check_addresses(struct sample *sample)
{
	auto_index struct symq_index *index = index_of(source_of(sample, WHOLE_FILE));

	vector_each (probe, &sample->probes)
		check_address(sample, index, *probe);
}

static void heat(const struct symq_index *index)
{
	struct symq_location location;

	for (unsigned i = 0; i < HEATING_LOOKUPS; i++)
		symq_lookup(index, UINT64_MAX, &location);
}

/* A small file never becomes hot, nor one whose lines and columns take all of 32 bits. */
static struct symq_index *index_that_can_heat(struct sample *sample)
{
	static char padding[HOT_OVERREAD / INDEX_CHECKSUM_SIZE * INDEX_BLOCK_SIZE];

	vector_each (line, &sample->lines) {
		line->line %= 1U << 20;
		line->column %= 1U << 20;
	}

	struct object object = source_of(sample, WHOLE_FILE);

	memset(padding, 'x', sizeof(padding) - 1);
	object.strings[OBJECT_NOTE] = object_string(&object, padding);
	return index_of(object);
}

/* A batch may have read ahead, so what lies after the place's own fields is compared by the frames that it gives. */
static void check_as_single(const struct symq_index *index, uint64_t address, struct symq_location batch)
{
	struct symq_location single;
	enum symq_status status;

	assert_int_not_equal(symq_lookup(index, address, &single), SYMQ_ERROR);
	assert_memory_equal(&batch, &single, offsetof(struct symq_location, internal[AT_SCOPE_ROW]));
	do {
		struct symq_frame frames[2] = { 0 };

		status = symq_next_frame(index, &single, &frames[0]);
		assert_int_equal(symq_next_frame(index, &batch, &frames[1]), status);
		assert_memory_equal(&frames[0], &frames[1], sizeof(*frames));
	} while (status == SYMQ_FOUND);
}

static void check_hot_addresses(struct sample *sample)
{
	auto_index struct symq_index *index = index_that_can_heat(sample);
	auto_free struct symq_location *batch = must_allocate(sample->probes.count, sizeof(*batch));

	heat(index);
	assert_int_equal(is_hot(index), processor_runs_hot_code());
	assert_int_equal(symq_lookup_batch(index, sample->probes.items, sample->probes.count, batch), SYMQ_FOUND);
	for (size_t i = 0; i < sample->probes.count; i++) {
		check_address(sample, index, sample->probes.items[i]);
		check_as_single(index, sample->probes.items[i], batch[i]);
	}
}

static void a_damaged_index_never_becomes_hot(void **state)
{
	struct sample sample;
	struct symq_location location;

	(void)state;
	make_sample(&shapes[1], SEED_COUNT - 1, &sample);

	auto_index struct symq_index *sound = index_that_can_heat(&sample);
	auto_close int file = memfd_create("damaged", 0);
	auto_free char *path = must_format("/proc/self/fd/%d", file);
	uint64_t place = sound->chunks[CHUNK_SYMBOLS].offset + sound->chunks[CHUNK_SYMBOLS].size - 1;
	uint8_t flipped = sound->map[place] ^ 1;
	size_t errors = 0;

	assert_true(write_fully(file, sound->map, sound->map_size) && pwrite(file, &flipped, 1, (off_t)place) == 1);

	auto_index struct symq_index *damaged = symq_index_open(path);

	assert_non_null(damaged);
	heat(damaged);
	assert_false(is_hot(damaged));
	vector_each (probe, &sample.probes)
		errors += symq_lookup(damaged, *probe, &location) == SYMQ_ERROR;
	assert_true(errors);
	sample_deinit(&sample);
}

static void check_names(struct sample *sample)
{
	auto_index struct symq_index *index = index_of(source_of(sample, WHOLE_FILE));
	struct symq_location found[16];
	size_t count;

	vector_each (symbol, &sample->symbols) {
		size_t namesakes = 0;
		size_t place = 0;

		vector_each (other, &sample->symbols) {
			namesakes += other->name == symbol->name;
			place += other->name == symbol->name && other->key < symbol->key;
		}
		assert_int_equal(symq_lookup_name(index, symbol->name, 0, found, ARRAY_COUNT(found), &count),
				 namesakes == 1 ? SYMQ_FOUND : SYMQ_AMBIGUOUS);
		assert_int_equal(count, namesakes);
		assert_int_equal(found[place].address, symbol->key);
	}
	assert_int_equal(symq_lookup_name(index, "symbol", 0, found, ARRAY_COUNT(found), &count), SYMQ_ABSENT);
}

struct batch {
	const struct sample *sample;
	const struct symq_index *index;
	struct symq_location *locations;
	pthread_t thread;
};

static void *look_up_batch(void *context)
{
	struct batch *batch = context;

	symq_lookup_batch(batch->index, batch->sample->probes.items, batch->sample->probes.count, batch->locations);
	return NULL;
}

/* The handle is fresh, so the threads race to check its blocks, and the larger samples become hot meanwhile. */
static void check_batches(struct sample *sample)
{
	auto_index struct symq_index *index = index_that_can_heat(sample);
	struct batch batches[THREAD_COUNT];

	array_each (batch, batches) {
		*batch =
			(struct batch){ sample, index, must_allocate(sample->probes.count, sizeof(*batch->locations)) };
		assert_int_equal(pthread_create(&batch->thread, NULL, look_up_batch, batch), 0);
	}
	array_each (batch, batches) {
		pthread_join(batch->thread, NULL);
		for (size_t i = 0; i < sample->probes.count; i++)
			check_as_single(index, sample->probes.items[i], batch->locations[i]);
		free(batch->locations);
	}
}

static struct object read_back(struct sample *sample, enum part part)
{
	auto_index struct symq_index *index = index_of(source_of(sample, part));
	struct object object = { .pool = &sample->pool };

	assert_true(read_index(index, &object));
	return object;
}

static void assert_is_whole(struct sample *sample, struct object object)
{
	auto_index struct symq_index *expected = index_of(source_of(sample, WHOLE_FILE));
	auto_index struct symq_index *actual = index_of(object);

	assert_int_equal(index_file_size(actual), index_file_size(expected));
	assert_memory_equal(index_file_bytes(actual), index_file_bytes(expected), index_file_size(expected));
}

static void check_rewriting(struct sample *sample)
{
	assert_is_whole(sample, read_back(sample, WHOLE_FILE));
}

static struct object merged(struct object first, struct object second)
{
	assert_true(merge_source(&first, &second));
	return first;
}

static void check_merging(struct sample *sample)
{
	assert_is_whole(sample, merged(source_of(sample, STRIPPED_FILE), source_of(sample, DEBUG_FILE)));
	assert_is_whole(sample, merged(source_of(sample, DEBUG_FILE), source_of(sample, STRIPPED_FILE)));
	assert_is_whole(sample, merged(read_back(sample, STRIPPED_FILE), source_of(sample, DEBUG_FILE)));
	assert_is_whole(sample, merged(read_back(sample, DEBUG_FILE), source_of(sample, STRIPPED_FILE)));
}

/* Writing recurses along a chain, so one that no DWARF reader let through must not come back from an index. */
static void an_overlong_inline_chain_is_not_read_back(void **state)
{
	struct sample sample;

	(void)state;
	make_sample(shapes, 0, &sample);
	for (uint32_t depth = MAX_INLINE_DEPTH; depth <= MAX_INLINE_DEPTH + 1; depth++) {
		struct object object = source_of(&sample, STRIPPED_FILE);
		auto_object struct object again = { .pool = &sample.pool };

		vector_push(&object.lines.functions, sample.functions[0]);
		for (uint32_t caller = 0; caller <= depth; caller++)
			vector_push(&object.lines.scopes, (struct call_scope){ .function = 1, .caller = caller });
		map_append(&object.lines.rows, (struct map_row){ 1, { [MAP_SCOPE] = depth + 1 } });
		map_append(&object.lines.rows, (struct map_row){ .key = 2 });

		auto_index struct symq_index *index = index_of(object);

		assert_int_equal(read_index(index, &again), depth == MAX_INLINE_DEPTH);
	}
	sample_deinit(&sample);
}

static void run_check(void **check)
{
	for_each_sample((void (*)(struct sample *)) * check);
}

#define PROPERTY(title, check)                                                                                         \
	{                                                                                                              \
		.name = title, .test_func = run_check, .initial_state = (void *)check                                  \
	}

/* An argument is a glob that picks tests. */
int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		PROPERTY("addresses agree with a linear search", check_addresses),
		PROPERTY("addresses in a hot index agree with a linear search", check_hot_addresses),
		cmocka_unit_test(a_damaged_index_never_becomes_hot),
		PROPERTY("names agree with a linear search", check_names),
		PROPERTY("batches on many threads equal single lookups", check_batches),
		PROPERTY("reading back and writing gives the same bytes", check_rewriting),
		PROPERTY("two sources in either order give the bytes of the whole", check_merging),
		cmocka_unit_test(an_overlong_inline_chain_is_not_read_back),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
