#include "build-db/unwind/exidx.h"

#include "build-db/unwind/arm_frame.h"
#include "common/error.h"

#define CANNOT_UNWIND 1
#define IS_INLINE (1U << 31)

/* It holds up to the next one, since linkers merge equal entries. */
struct entry {
	uint64_t key;
	uint64_t extab; /* where `word` points, if it does */
	uint32_t word;
};

/* An offset of 31 bits from the word's own place. */
static uint64_t relative_address(uint32_t word, uint64_t place)
{
	return (uint32_t)(place + (uint64_t)((int32_t)(word << 1) >> 1));
}

/* To the end of the part; overrun if no part holds the key. */
static struct cursor bytes_at(const struct exidx_object *object, uint64_t key)
{
	size_t count = vector_count_up_to(&object->parts, key);

	if (!count)
		return (struct cursor){ .has_overrun = true };
	return cursor_at(object->parts.items[count - 1].bytes, key - object->parts.items[count - 1].key);
}

static uint32_t intern_frame(const struct arm_frame *frame, struct unwind_rules *rules)
{
	bool has_sp = frame->saved >> ARM_SP & 1;
	unsigned return_address = frame->saved >> ARM_PC & 1 ? ARM_PC : ARM_LR;
	/* Only a signal's or an exception's frame has all registers. In others, r0 to r3 are padding. */
	struct unwind_rule rule = { .is_signal_frame = has_sp && return_address == ARM_PC };
	uint32_t restored = frame->saved & (rule.is_signal_frame ? ~(1U << ARM_SP) : ARM_PRESERVED & ~(1U << ARM_LR));

	rule_add_sum(&rule, UNWIND_CFA, has_sp ? CLAUSE_AT_SUM : CLAUSE_IS_SUM, frame->base,
		     has_sp ? frame->slots[ARM_SP] : frame->size);
	/* Slots that count from the CFA are the same in more rules. */
	unsigned base = has_sp ? frame->base : UNWIND_CFA;
	int32_t origin = has_sp ? 0 : frame->size;

	if (frame->saved >> return_address & 1)
		rule_add_sum(&rule, UNWIND_PC, CLAUSE_AT_SUM, base, frame->slots[return_address] - origin);
	else
		rule_add_sum(&rule, UNWIND_PC, CLAUSE_IS_SUM, ARM_LR, 0);
	for (unsigned number = 0; number < ARM_PC; number++)
		if (restored >> number & 1)
			rule_add_sum(&rule, number, CLAUSE_AT_SUM, base, frame->slots[number] - origin);
	return unwind_rules_intern(rules, &rule, FROM_EXIDX);
}

/* `body` is the rule for all but the listed instructions, or 0. */
static void cover_function(uint64_t key, uint64_t end, uint32_t body, const partial_frames *partial,
			   struct unwind_rules *rules)
{
	uint64_t covered = key;

	vector_each (instruction, partial) {
		uint64_t start = key + instruction->offset;

		if (!instruction->size || start < covered)
			continue;
		if (body)
			unwind_rules_cover(rules, covered, start, body);
		covered = start + instruction->size;
		unwind_rules_cover(rules, start, covered, intern_frame(&instruction->frame, rules));
	}
	if (body)
		unwind_rules_cover(rules, covered, end, body);
}

static void cover_entry(const struct exidx_object *object, uint64_t key, uint64_t end, const struct arm_frame *frame,
			struct unwind_rules *rules)
{
	struct cursor code = bytes_at(object, key);
	partial_frames partial = { 0 };

	end = min_u64(end, key + cursor_left(&code));
	while (key < end) {
		size_t next = vector_count_up_to(&object->functions, key);
		uint64_t function_end =
			next < object->functions.count ? min_u64(object->functions.items[next].key, end) : end;

		find_partial_frames(cursor_part(&code, function_end - key), frame, &partial);
		cover_function(key, function_end, intern_frame(frame, rules), &partial, rules);
		key = function_end;
	}
	vector_free(&partial);
}

bool read_exidx(const struct exidx_object *object, struct cursor table, uint64_t address, struct unwind_rules *rules)
{
	VECTOR(struct entry) entries = { 0 };
	bool is_sound = cursor_left(&table) % 8 == 0;

	for (; cursor_left(&table) >= 8; address += 8) {
		uint64_t key = relative_address((uint32_t)cursor_unsigned(&table, 4), address) & ~1ULL;
		uint32_t word = (uint32_t)cursor_unsigned(&table, 4);

		vector_push(&entries, (struct entry){ key, relative_address(word, address + 4), word });
	}
	/* Linkers sort the entries, but a kernel's script may join several runs of them. */
	vector_sort_by_key(&entries);
	for (size_t i = 0; i < entries.count; i++) {
		const struct entry *entry = &entries.items[i];
		struct cursor extab = entry->word & IS_INLINE ? (struct cursor){ 0 } : bytes_at(object, entry->extab);
		struct arm_frame frame;

		if (entry->word == CANNOT_UNWIND)
			continue;
		is_sound &= !extab.has_overrun;
		if (run_exidx_program(entry->word, extab, &frame))
			cover_entry(object, entry->key, i + 1 < entries.count ? entry[1].key : UINT64_MAX, &frame,
				    rules);
	}
	vector_free(&entries);
	return is_sound || fail("it is cut short, or an entry points outside the file");
}

void describe_other_functions(const struct exidx_object *object, struct unwind_rules *rules)
{
	partial_frames partial = { 0 };
	uint64_t end = 0;

	flatten_intervals(&rules->ranges);

	size_t described_count = rules->ranges.count;

	vector_each (function, &object->functions) {
		struct cursor rest = bytes_at(object, function->key);
		struct arm_frame whole;

		if (function->key < end || !function->size || function->size > cursor_left(&rest) ||
		    interval_at(&(interval_list){ rules->ranges.items, described_count }, function->key))
			continue;
		end = function->key + function->size;

		bool has_body = infer_frame(cursor_part(&rest, function->size), function->is_thumb, &whole, &partial);

		cover_function(function->key, end, has_body ? intern_frame(&whole, rules) : 0, &partial, rules);
	}
	vector_free(&partial);
}
