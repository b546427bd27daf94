#include "query/cli/ask.h"

#include <inttypes.h>

#include "common/line_reader.h"
#include "common/scan.h"
#include "query/cli/address_list.h"
#include "query/cli/explain.h"
#include "query/cli/pasted.h"
#include "query/cli/typed.h"
#include "query/resolve/refresh.h"

/* Working out why a query missed is slow, and a long batch would bury the terminal. */
#define MAX_EXPLAINED_MISSES 50
#define SHOWN_QUERY_LENGTH 200

struct session {
	struct resolver *resolver;
	struct output *output;
	bool is_return;
	struct answers answers;
	text query, parts; /* as typed, and cut up */
	unsigned note_count;
	bool was_refreshed; /* by the latest query, so that earlier targets are gone */
	enum exit_status status;
};

static void worsen(struct session *session, enum exit_status status)
{
	session->status = (enum exit_status)max_u64(session->status, status);
}

/* Flush the answers so far, so that the message is printed next to its query. */
static void tell(struct session *session, const char *query, const char *message)
{
	text_flush(&session->output->buffer);
	say("%.*s: %s", SHOWN_QUERY_LENGTH, query, message);
}

static void put_no_answer(struct session *session, const char *query, const char *verdict)
{
	put_printable(&session->output->buffer, query);
	put(&session->output->buffer, verdict);
}

static void report_error(struct session *session, const char *query, enum exit_status status)
{
	if (session->output->json)
		close_json_line_with_error(session->output, error_message());
	else
		put_no_answer(session, query, "  error\n");
	tell(session, query, error_message());
	worsen(session, status);
}

static bool put_answers(struct session *session, const char *query)
{
	struct text_style style = { .margin = "",
				    .with_place = true,
				    .with_frames = true,
				    .with_reading = session->resolver->options.explain };

	if (session->output->json)
		return close_json_line(session->output, &session->answers);
	if (!session->answers.list.count)
		put_no_answer(session, query, "  not found\n");
	if (!put_text_answers(session->output, &session->answers, style))
		return false;
	if (session->answers.unvisited)
		put_format(&session->output->buffer,
			   "... and %" PRIu64
			   " more objects span this address; narrow them with -e OBJECT or -k KERNEL, or see "
			   "all with --json\n",
			   session->answers.unvisited);
	return true;
}

static bool find_answers(struct session *session, const struct query *query)
{
	answers_clear(&session->answers);
	return (!session->output->json &&
		resolve_sample(session->resolver, query, MAX_TEXT_ANSWERS, &session->answers)) ||
	       resolve_typed(session->resolver, query, &session->answers);
}

/* A query fails if a writer has just removed an object that it had to look into. */
static bool find_latest_answers(struct session *session, const struct query *query)
{
	for (session->was_refreshed = false; !find_answers(session, query); session->was_refreshed = true)
		if (!resolver_refresh(session->resolver))
			return false;
	return true;
}

static void answer(struct session *session, const char *typed, const struct query *query)
{
	struct answers *answers = &session->answers;

	if (!find_latest_answers(session, query)) {
		report_error(session, typed, EXIT_TROUBLE);
		return;
	}
	explain_answers(session->resolver, answers);
	if (query->may_be_decimal)
		note_decimal_reading(session->resolver, typed, query->is_return, answers);

	const char *advice = answers->list.count || query->has_address ? NULL : advice_for_path(typed);

	if (advice)
		answers_note(answers, "%s", advice);
	if (!any_found(answers)) {
		worsen(session, EXIT_SOME_MISSING);
		if (session->note_count < MAX_EXPLAINED_MISSES && !answers->note) {
			explain_miss(session->resolver, query, answers);
			session->note_count += !answers->note;
		}
	}
	if (!put_answers(session, typed))
		report_error(session, typed, EXIT_TROUBLE);
	else if (answers->note && session->note_count++ < MAX_EXPLAINED_MISSES)
		tell(session, typed, answers->note);
	vector_each (each, &answers->list)
		target_release(&session->resolver->targets, each->target);
}

/* The query points into the session's parts, or into `locations`. */
static bool parse(struct session *session, const char *typed, location_list *locations, struct query *query)
{
	enum radix radix = session->resolver->options.decimal ? IN_DECIMAL : IN_HEX;

	/* Without this, HTML's `f&#43;0x8` would be taken for a symbol's name. */
	if ((!strstr(typed, "&#") && parse_query(session->parts.items, radix, query)) ||
	    parse_pasted_frame(typed, locations, query)) {
		query->is_return |= session->is_return;
		return true;
	}

	const char *advice = advice_for_path(typed);

	return advice ? fail("%s", advice) : false;
}

static void ask(struct session *session, struct line line)
{
	CLEANUP(location_list_free) location_list locations = { 0 };
	struct query query;

	session->query.count = session->parts.count = 0;
	put_bytes(&session->query, line.bytes, line.overlong ? SHOWN_QUERY_LENGTH : line.length);
	line = line_trimmed(line);
	put_bytes(&session->parts, line.bytes, line.length);

	const char *typed = text_string(&session->query);

	if (session->output->json)
		open_json_line(session->output, typed);
	if (line.overlong)
		error_set(0, "longer than the limit of %u bytes", MAX_QUERY_LENGTH);
	else if (strlen(text_string(&session->parts)) != line.length)
		error_set(0, "it holds a NUL byte: queries are ASCII or UTF-8 text");
	else if (parse(session, typed, &locations, &query)) {
		answer(session, typed, &query);
		flush_if_full(session->output);
		return;
	}
	report_error(session, typed, EXIT_SOME_MISSING);
}

static int finish(struct session *session)
{
	text_flush(&session->output->buffer);
	answers_deinit(&session->answers);
	text_free(&session->query);
	text_free(&session->parts);
	return (int)session->status;
}

int ask_arguments(struct resolver *resolver, struct output *output, bool is_return, char *const *queries, size_t count)
{
	struct session session = { .resolver = resolver, .output = output, .is_return = is_return };

	for (size_t i = 0; i < count; i++)
		ask(&session, (struct line){ .bytes = queries[i], .length = strlen(queries[i]) });
	return finish(&session);
}

static void ask_address_list(struct session *session, struct address_list *list)
{
	bool is_outdated = false;

	answer_address_list(list, session->resolver, session->output, session->is_return);
	for (const struct list_part *part = list->parts; part < list->parts + list->part_count; part++) {
		for (size_t i = 0; i < part->run.count; i++) {
			struct span ready = ready_answer(part, i);

			if (ready.length && !is_outdated) {
				put_bytes(&session->output->buffer, ready.start, ready.length);
				continue;
			}
			ask(session, (struct line){ .bytes = part->lines[i], .length = strlen(part->lines[i]) });
			is_outdated |= session->was_refreshed;
		}
		flush_if_full(session->output);
	}
}

static bool has_whole_line(const struct line_reader *reader)
{
	return memchr(reader->buffer + reader->start, '\n', reader->end - reader->start);
}

int ask_stdin(struct resolver *resolver, struct output *output, bool is_return)
{
	struct session session = { .resolver = resolver, .output = output, .is_return = is_return };
	CLEANUP(line_reader_deinit) struct line_reader reader;
	CLEANUP(address_list_deinit) struct address_list list = { 0 };
	struct line line;

	line_reader_init(&reader, STDIN_FILENO, MAX_QUERY_LENGTH);
	flush_before_waiting(&reader, &output->buffer);
	for (bool must_read = true; line_reader_next(&reader, &line); must_read = !has_whole_line(&reader)) {
		/* A query that was written after a publish sees it, and a batch pays one stat() for each read. */
		if (must_read)
			resolver_refresh(resolver);
		line = line.overlong ? line : line_trimmed(line);
		if (line.length && !line.continued)
			ask(&session, line);
		while (take_address_list(&list, &reader))
			ask_address_list(&session, &list);
	}
	if (reader.error) {
		tell(&session, "stdin", strerror(reader.error));
		worsen(&session, EXIT_TROUBLE);
	}
	return finish(&session);
}
