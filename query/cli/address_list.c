#include "query/cli/address_list.h"

#include "common/threads.h"
#include "query/output/demangle.h"

/* Starting a thread costs about as much as answering half of these. */
#define PARTS_A_THREAD 8

/* The line's newline becomes its NUL. */
static const char *take_plain_address(struct line_reader *reader, uint64_t *address)
{
	char *line = line_reader_rest(reader);
	const char *end = line;

	if (!line || !has_hex_prefix(line) || !scan_hex(&end, address) || *end != '\n')
		return NULL;
	line[end - line] = 0;
	line_reader_skip(reader, (size_t)(end - line) + 1);
	return line;
}

bool take_address_list(struct address_list *list, struct line_reader *reader)
{
	list->parts = list->parts ?: must_allocate(MAX_LIST_PARTS, sizeof(*list->parts));
	for (list->part_count = 0; list->part_count < MAX_LIST_PARTS; list->part_count++) {
		struct list_part *part = &list->parts[list->part_count];
		size_t count = 0;

		while (count < MAX_RUN_LENGTH &&
		       (part->lines[count] = take_plain_address(reader, &part->run.addresses[count])))
			count++;
		if (!count)
			break;
		part->run.count = count;
	}
	return list->part_count;
}

static void put_ready_answer(struct output *output, const char *line, struct answer *answer)
{
	const struct answers answers = { .list = { .items = answer, .count = 1 } };
	size_t start = output->buffer.count;

	if (!output->json) {
		put_text_answers(output, &answers, (struct text_style){ "", .with_place = true, .with_frames = true });
		return;
	}
	open_json_line(output, line);
	if (!close_json_line(output, &answers))
		output->buffer.count = start;
}

static void answer_part(struct list_part *part)
{
	struct symq_location locations[MAX_RUN_LENGTH];
	/* A copy, so that no two threads keep writing to one cache line. */
	struct output output = part->output;
	bool is_looked_up = look_up_run(&part->run, locations);
	struct answer answer = { 0 };

	output.buffer.count = 0;
	for (size_t i = 0; i < part->run.count; i++) {
		if (is_looked_up && answer_from_run(&part->run, &locations[i], &answer))
			put_ready_answer(&output, part->lines[i], &answer);
		part->ends[i + 1] = output.buffer.count;
	}
	part->output = output;
}

static void *answer_parts(void *context)
{
	struct address_list *list = context;

	use_demangler(list->next_thread++);
	for (size_t number; (number = list->next_part++) < list->part_count;)
		answer_part(&list->parts[number]);
	return NULL;
}

void answer_address_list(struct address_list *list, struct resolver *resolver, const struct output *like,
			 bool is_return)
{
	size_t thread_count = like->source_tree ? 1 : min_u64(list->part_count / PARTS_A_THREAD, DEMANGLER_COUNT);

	for (struct list_part *part = list->parts; part < list->parts + list->part_count; part++) {
		text buffer = part->output.buffer;

		part->output = *like;
		part->output.buffer = buffer;
		part->run.is_return = is_return;
		resolve_run(resolver, &part->run);
		/* An object's label is made when it is first printed, which only one thread may do. */
		if (!like->json && part->run.target && !part->run.target->label)
			thread_count = 1;
	}
	list->next_part = list->next_thread = 0;
	run_on_threads(thread_count > 1 ? min_u64(thread_count, core_count()) : 1, answer_parts, list);
}

void address_list_deinit(struct address_list *list)
{
	/* Parts are used in order. Touching the others would fault their pages in. */
	for (size_t i = 0; list->parts && i < MAX_LIST_PARTS && list->parts[i].run.count; i++)
		text_free(&list->parts[i].output.buffer);
	free(list->parts);
}
