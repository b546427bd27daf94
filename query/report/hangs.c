#include "query/report/hangs.h"

#include <inttypes.h>

#include "query/crash/waits.h"
#include "query/output/colour.h"
#include "query/output/json_list.h"

#define MAX_SHOWN_WAITS 8
#define MAX_SHOWN_DEADLOCKS 8
#define MAX_SHOWN_LINKS 16
#define MILLISECOND 1000000U
#define SECOND 1000000000ULL

static void put_duration(text *buffer, uint64_t nanoseconds)
{
	uint64_t seconds = nanoseconds / SECOND;

	if (seconds >= 86400)
		put_format(buffer, "%" PRIu64 " d %" PRIu64 " h", seconds / 86400, seconds / 3600 % 24);
	else if (seconds >= 3600)
		put_format(buffer, "%" PRIu64 " h %" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
	else
		put_format(buffer, "%.1f s", (double)nanoseconds / SECOND);
}

static void put_size(text *buffer, uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double size = (double)bytes / 1024;
	size_t unit = 0;

	for (; size >= 1024 && unit + 1 < ARRAY_COUNT(units); unit++)
		size /= 1024;
	put_format(buffer, size < 10 ? "%.1f %s" : "%.0f %s", size, units[unit]);
}

static void put_task(text *buffer, uint64_t id, const char *name)
{
	put_decimal(buffer, id);
	if (!name)
		return;
	put(buffer, " (");
	put_printable(buffer, name);
	put_char(buffer, ')');
}

static void put_wait(text *buffer, const struct crash *crash, const struct stack *stack)
{
	const struct lock_wait *wait = &stack->waits_for;
	const struct stack *owner = find_owner(crash, wait);

	put_format(buffer, "waits for the %s ", wait->kind);
	put_printable(buffer, or_empty(wait->name));
	put_format(buffer, "%sat 0x%" PRIx64, wait->name ? " " : "", wait->lock);
	if (owner == stack) {
		put(buffer, ", which it holds itself");
	} else if (wait->has_owner) {
		put(buffer, ", held by ");
		put_task(buffer, wait->owner, owner ? owner->name : NULL);
	} else if (wait->has_readers) {
		put(buffer, ", held by readers");
	}
}

void put_text_deadlocks(struct output *output, const struct crash *crash)
{
	CLEANUP(deadlock_list_free) deadlock_list deadlocks = { 0 };
	text *buffer = &output->buffer;

	find_deadlocks(crash, &deadlocks);
	for (size_t number = 0; number < min_u64(deadlocks.count, MAX_SHOWN_DEADLOCKS); number++) {
		const deadlock *cycle = &deadlocks.items[number];

		for (size_t i = 0; i < min_u64(cycle->count, MAX_SHOWN_LINKS); i++) {
			put_label(output, i ? "" : "Deadlock:");
			put_task(buffer, cycle->items[i]->id, cycle->items[i]->name);
			put_char(buffer, ' ');
			put_wait(buffer, crash, cycle->items[i]);
			if (i + 1 == MAX_SHOWN_LINKS && cycle->count > MAX_SHOWN_LINKS)
				put_format(buffer, ", and so on through %zu more", cycle->count - MAX_SHOWN_LINKS);
			put_char(buffer, '\n');
		}
	}
	if (deadlocks.count > MAX_SHOWN_DEADLOCKS) {
		put_label(output, "");
		put_format(buffer, "and %zu more deadlocks\n", deadlocks.count - MAX_SHOWN_DEADLOCKS);
	}
}

static const char *state_in_words(char state)
{
	static const char *const words[] = {
		['R'] = "runnable", ['S'] = "sleeping", ['D'] = "blocked",  ['I'] = "idle", ['T'] = "stopped",
		['t'] = "traced",   ['P'] = "parked",   ['Z'] = "a zombie", ['X'] = "dead"
	};

	return words[(int)state];
}

void put_text_waits(struct output *output, const struct crash *crash, const struct twin *twins, size_t number)
{
	const struct stack *stacks = crash->stacks.items;
	const struct stack *first = &stacks[number];
	bool has_twins = twins[number].next;
	text *buffer = &output->buffer;
	uint64_t longest = 0;
	uint64_t last_lock = 0;
	size_t shown = 0;
	size_t each = number;

	do
		longest = max_u64(longest, stacks[each].blocked_nanoseconds);
	while ((each = twins[each].next));
	if (first->state && !first->has_cpu) {
		put_format(buffer, "  %s (%c)", state_in_words(first->state), first->state);
		if (longest) {
			put(buffer, has_twins ? " for up to " : " for ");
			put_duration(buffer, longest);
		}
		put_char(buffer, '\n');
	}
	each = number;
	do {
		if (!stacks[each].waits_for.kind || stacks[each].waits_for.lock == last_lock)
			continue;
		last_lock = stacks[each].waits_for.lock;
		put(buffer, "  ");
		if (has_twins)
			put_format(buffer, "%" PRIu64 " ", stacks[each].id);
		put_wait(buffer, crash, &stacks[each]);
		put_char(buffer, '\n');
		shown++;
	} while ((each = twins[each].next) && shown < MAX_SHOWN_WAITS);
}

static void put_consumers(struct output *output, const char *label, const consumer_list *consumers)
{
	text *buffer = &output->buffer;

	vector_each (consumer, consumers) {
		put_label(output, consumer == consumers->items ? label : "");

		size_t start = buffer->count;

		put_size(buffer, consumer->bytes);
		put_repeated(buffer, ' ', 10 - min_u64(buffer->count - start, 9));
		if (consumer->id)
			put_task(buffer, consumer->id, consumer->name);
		else
			put_printable(buffer, consumer->name);
		put_char(buffer, '\n');
	}
}

static void put_share(text *buffer, uint64_t bytes, const char *what)
{
	if (!bytes)
		return;
	put(buffer, ", ");
	put_size(buffer, bytes);
	put(buffer, what);
}

void put_text_usage(struct output *output, const struct kernel_usage *usage)
{
	text *buffer = &output->buffer;

	if (usage->uptime_nanoseconds) {
		put_label(output, "Uptime:");
		put_duration(buffer, usage->uptime_nanoseconds);
		put_char(buffer, '\n');
	}
	if (usage->total_bytes) {
		put_label(output, "Memory:");
		put_size(buffer, usage->total_bytes - usage->free_bytes);
		put(buffer, " of ");
		put_size(buffer, usage->total_bytes);
		put(buffer, " in use");
		put_share(buffer, usage->file_bytes, " for files");
		put_share(buffer, usage->slab_bytes, " in slabs");
		put_char(buffer, '\n');
	}
	put_consumers(output, "Processes:", &usage->processes);
	put_consumers(output, "Slabs:", &usage->slab_caches);
}

static void put_ids(text *buffer, const deadlock *cycle)
{
	put_char(buffer, '[');
	vector_each (stack, cycle) {
		separate_json_item(buffer);
		put_decimal(buffer, (*stack)->id);
	}
	put_char(buffer, ']');
}

void put_json_deadlocks(text *buffer, const struct crash *crash)
{
	CLEANUP(deadlock_list_free) deadlock_list deadlocks = { 0 };

	find_deadlocks(crash, &deadlocks);
	if (!deadlocks.count)
		return;
	put_json_key(buffer, "deadlock");
	put_ids(buffer, deadlocks.items);
	if (deadlocks.count == 1)
		return;
	open_json_list(buffer, "other_deadlocks");
	for (size_t i = 1; i < deadlocks.count; i++) {
		separate_json_item(buffer);
		put_ids(buffer, &deadlocks.items[i]);
	}
	put_char(buffer, ']');
}

static void put_json_seconds(text *buffer, const char *key, uint64_t nanoseconds)
{
	if (!nanoseconds)
		return;
	put_json_key(buffer, key);
	put_format(buffer, "%" PRIu64 ".%03" PRIu64, (uint64_t)(nanoseconds / SECOND),
		   nanoseconds / MILLISECOND % 1000);
}

static void put_json_consumers(text *buffer, const char *key, const consumer_list *consumers)
{
	if (!consumers->count)
		return;
	open_json_list(buffer, key);
	vector_each (consumer, consumers) {
		open_json_item(buffer);
		if (consumer->id)
			put_json_number(buffer, "id", consumer->id);
		put_json_field(buffer, "name", consumer->name);
		put_json_number(buffer, "bytes", consumer->bytes);
		put_char(buffer, '}');
	}
	put_char(buffer, ']');
}

void put_json_usage(text *buffer, const struct kernel_usage *usage)
{
	put_json_seconds(buffer, "uptime_seconds", usage->uptime_nanoseconds);
	if (usage->total_bytes) {
		put_json_key(buffer, "memory");
		put_char(buffer, '{');
		put_json_number(buffer, "total", usage->total_bytes);
		put_json_number(buffer, "used", usage->total_bytes - usage->free_bytes);
		if (usage->file_bytes)
			put_json_number(buffer, "files", usage->file_bytes);
		if (usage->slab_bytes)
			put_json_number(buffer, "slabs", usage->slab_bytes);
		put_char(buffer, '}');
	}
	put_json_consumers(buffer, "largest_processes", &usage->processes);
	put_json_consumers(buffer, "largest_slab_caches", &usage->slab_caches);
}

void put_json_wait(text *buffer, const struct stack *stack)
{
	const struct lock_wait *wait = &stack->waits_for;

	if (stack->state)
		put_json_field(buffer, "state", (char[]){ stack->state, 0 });
	put_json_seconds(buffer, "blocked_seconds", stack->blocked_nanoseconds);
	if (!wait->kind)
		return;
	put_json_key(buffer, "waits_for");
	put_format(buffer, "{\"lock\":\"0x%" PRIx64 "\"", wait->lock);
	put_json_field(buffer, "kind", wait->kind);
	put_json_field(buffer, "name", wait->name);
	put_json_number_or_null(buffer, "owner", wait->has_owner, wait->owner);
	if (wait->has_readers)
		put_json_bool(buffer, "held_by_readers", true);
	put_char(buffer, '}');
}
