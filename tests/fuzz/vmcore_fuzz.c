/*
 * A kernel's log, lists and stacks, corrupted. The input's first byte picks one of the dumps beside $SYMQ_DB, and the
 * rest are changes to the words that a report reads from it.
 */
#include <fcntl.h>

#include "query/space/space.h"
#include "query/vmcore/log.h"
#include "query/vmcore/vmcore.h"
#include "tests/fuzz/harness.h"

#define DUMP_COUNT 3
#define MAX_CHANGES 64

struct change {
	uint64_t address;
	uint8_t bytes[8];
};

struct subject {
	struct dump_file file;
	address_list words; /* that are read when nothing is changed */
	bool is_recording;
	struct change changes[MAX_CHANGES];
	size_t change_count;
};

static bool read_changed(void *context, uint64_t address, void *buffer, size_t size)
{
	struct subject *subject = context;

	if (!memory_read(&subject->file.memory, address, buffer, size))
		return false;
	for (size_t offset = 0; subject->is_recording && offset < size; offset += 8)
		vector_push(&subject->words, address + offset);
	for (const struct change *change = subject->changes; change < subject->changes + subject->change_count;
	     change++)
		for (size_t i = 0; i < sizeof(change->bytes); i++)
			if (change->address + i - address < size)
				((uint8_t *)buffer)[change->address + i - address] = change->bytes[i];
	return true;
}

static void report(struct subject *subject)
{
	CLEANUP(resolver_deinit) struct resolver resolver;
	struct vmcore vmcore = { .resolver = &resolver, .file = subject->file };
	struct crash crash = { 0 };
	auto_text text log = { 0 };

	vmcore.file.memory.read = read_changed;
	vmcore.file.memory.context = subject;
	must_hold(resolver_init(&resolver, &(struct resolver_options){ 0 }));
	must_hold(place_kernel_and_modules(&vmcore) && read_vmcore_crash(&vmcore, true, &crash));
	must_hold(!subject->is_recording || (crash.stacks.count > 4 && vmcore.modules.count));
	vector_each (stack, &crash.stacks)
		must_hold(stack->is_complete || stack->note);
	read_kernel_log(&vmcore.file.memory, vmcore.file.vmcoreinfo, SIZE_MAX, &log);
	crash_deinit(&crash);
	space_destroy(vmcore.dump.space);
	string_list_free(&vmcore.dump.notes);
	kernel_modules_free(&vmcore.modules);
	free(vmcore.advice);
}

static struct subject *open_subject(unsigned number)
{
	static struct subject subjects[DUMP_COUNT];
	struct subject *subject = &subjects[number];

	if (subject->words.count)
		return subject;

	auto_free char *path = must_format("%s/../vmcores/%u", or_empty(getenv("SYMQ_DB")), number);

	must_hold(dump_file_open(open(path, O_RDONLY | O_CLOEXEC), &subject->file));
	subject->is_recording = true;
	report(subject);
	subject->is_recording = false;
	must_hold(subject->words.count);
	return subject;
}

static uint64_t pick_word(const struct subject *subject, uint64_t number)
{
	return subject->words.items[number % subject->words.count];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over(data, size, false);
	struct subject *subject = open_subject(cursor_byte(&input) % DUMP_COUNT);

	for (subject->change_count = 0; cursor_left(&input) && subject->change_count < MAX_CHANGES;) {
		struct change *change = &subject->changes[subject->change_count++];

		change->address = pick_word(subject, cursor_unsigned(&input, 2));

		/* Random bytes are no pointer, so a change may also take another word's address or value. */
		unsigned kind = cursor_byte(&input) % 3;
		uint64_t value = kind ? pick_word(subject, cursor_unsigned(&input, 2)) : cursor_unsigned(&input, 8);

		if (kind == 2)
			memory_word(&subject->file.memory, value, &value);
		store_integer(change->bytes, sizeof(change->bytes), false, value);
	}
	report(subject);
	return 0;
}
