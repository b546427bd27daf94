#include "query/dropin/dropin.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#include "common/line_reader.h"
#include "query/cache/loose_file.h"
#include "query/output/output.h"

void dropin_expand_arguments(struct dropin *dropin, int *argc, char ***argv)
{
	char **given = *argv;

	expandargv(argc, argv);
	dropin->expanded_arguments = *argv == given ? NULL : *argv;
}

void dropin_deinit(struct dropin *dropin)
{
	freeargv(dropin->expanded_arguments);
	text_free(&dropin->output);
	targets_deinit(&dropin->targets);
}

int dropin_print(struct dropin *dropin, const char *string)
{
	put(&dropin->output, string);
	text_flush(&dropin->output);
	return EXIT_SUCCESS;
}

int dropin_fail(void)
{
	say("%s", error_message());
	return EXIT_FAILURE;
}

struct target *dropin_open(struct dropin *dropin, const char *path)
{
	struct target *target = target_of_file(&dropin->targets, path);

	return target && target_index(&dropin->targets, target) ? target : NULL;
}

static bool serve_lines(struct dropin *dropin, bool (*serve)(void *context, char *request), void *context)
{
	CLEANUP(line_reader_deinit) struct line_reader reader;
	auto_text text request = { 0 };
	struct line line;

	line_reader_init(&reader, STDIN_FILENO, MAX_QUERY_LENGTH);
	flush_before_waiting(&reader, &dropin->output);
	while (line_reader_next(&reader, &line)) {
		if (line.continued)
			continue;
		line = line_trimmed(line);
		request.count = 0;
		put_bytes(&request, line.bytes, line.overlong ? 0 : line.length);
		text_string(&request);
		if (!serve(context, request.items))
			return false;
		if (dropin->output.count >= OUTPUT_FLUSH_SIZE)
			text_flush(&dropin->output);
	}
	errno = reader.error;
	return !reader.error || fail_errno("cannot read stdin");
}

int serve_requests(struct dropin *dropin, char **arguments, int count, bool (*serve)(void *context, char *request),
		   void *context)
{
	bool done = count || serve_lines(dropin, serve, context);

	for (int i = 0; done && i < count; i++)
		done = serve(context, arguments[i]);
	text_flush(&dropin->output);
	return done ? EXIT_SUCCESS : dropin_fail();
}

static bool look_up_in_first_code(const struct symq_index *index, uint64_t offset, struct symq_location *location)
{
	struct section_info section;

	for (uint32_t number = 1; number <= index_section_count(index); number++) {
		if (!index_section(index, number, &section))
			return false;
		if (section.flags & SECTION_EXECUTABLE && offset < section.size)
			return lookup_key(index, section.key + offset, location) != SYMQ_ERROR;
	}
	return true;
}

bool look_up_number(struct target *target, uint64_t number, struct answer *answer)
{
	*answer = (struct answer){ .target = target, .location.status = SYMQ_ABSENT };
	if (!index_is_linked(target->index))
		return look_up_in_first_code(target->index, number, &answer->location);
	return symq_lookup(target->index, number, &answer->location) != SYMQ_ERROR;
}

bool read_frames_or_symbol(const struct answer *answer, struct frames *frames)
{
	if (!read_frames(answer, frames))
		return false;
	if (!frames->count && is_found(answer))
		frames->list[frames->count++] = (struct symq_frame){ .function = answer->location.symbol };
	return true;
}

void put_file(struct dropin *dropin, const char *path)
{
	put_printable(&dropin->output, !path ? "??" : dropin->with_base_names ? base_name(path) : path);
}
