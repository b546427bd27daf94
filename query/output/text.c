#include <inttypes.h>

#include "query/output/colour.h"
#include "query/output/demangle.h"
#include "query/output/layout.h"
#include "query/output/source.h"
#include "query/output/versions.h"
#include "query/resolve/reopen.h"

#define MAX_NAME_COLUMN 48
#define MAX_SHOWN_ALIASES 3
#define SHORT_ID_LENGTH 12

static void put_name(struct output *output, const char *name)
{
	put_printable(&output->buffer, shown_name(name, output->demangle));
}

static void put_name_and_offset(struct output *output, const char *name, uint64_t offset, uint64_t size)
{
	set_colour(output, BOLD);
	put_name(output, name);
	set_colour(output, PLAIN);
	put_char(&output->buffer, '+');
	put_hex(&output->buffer, offset);
	put_char(&output->buffer, '/');
	put_hex(&output->buffer, size);
}

static bool put_aliases(struct output *output, const struct answer *answer, const char *shown)
{
	struct alias_search search = { 0 };
	const char *alias = answer->location.symbol;
	size_t count = 0;

	while (alias) {
		if (alias != shown && ++count <= MAX_SHOWN_ALIASES) {
			put(&output->buffer, count > 1                ? ", "
					     : is_shared_code(answer) ? "  (code shared with "
								      : "  (also ");
			put_name(output, alias);
		}
		if (!next_alias(answer, &search, &alias))
			return false;
	}
	if (count > MAX_SHOWN_ALIASES)
		put_format(&output->buffer, " and %zu more", count - MAX_SHOWN_ALIASES);
	if (count)
		put_char(&output->buffer, ')');
	return true;
}

static bool put_symbol(struct output *output, const struct answer *answer)
{
	const struct symq_location *location = &answer->location;
	uint64_t offset = location->offset + answer->is_return;
	struct kernel_form form;

	if (!read_kernel_form(answer, &form))
		return false;
	if (form.name)
		put_name_and_offset(output, form.name, form.offset, form.size);
	else
		put_name_and_offset(output, location->symbol, offset, location->size);
	if (form.module.length) {
		auto_free char *module = must_format(" [%.*s]", (int)form.module.length, form.module.start);

		put_printable(&output->buffer, module);
	}
	if (!form.name && location->flags & SYMQ_SIZE_GUESSED)
		put(&output->buffer, "  (size guessed)");
	if (!form.name || form.offset == offset)
		return put_aliases(output, answer, form.name ?: location->symbol);
	/* The kernel prints a label where there is one. */
	put(&output->buffer, "  (in ");
	put_name_and_offset(output, location->symbol, offset, location->size);
	put_char(&output->buffer, ')');
	return true;
}

static bool put_gap(struct output *output, const struct answer *answer)
{
	text *buffer = &output->buffer;
	struct gap_details gap;

	if (!read_gap(answer, &gap))
		return false;
	put_coloured(output, YELLOW, "gap");
	put(buffer, gap.region == REGION_UNMARKED ? " in "
		    : gap.region == REGION_CODE   ? ": nameless code in "
						  : ": nameless data in ");
	put_printable(buffer, answer->location.section);
	if (gap.after) {
		put(buffer, ", ");
		put_hex(buffer, gap.distance);
		put(buffer, " bytes past the end of ");
		put_name(output, gap.after);
	}
	if (gap.owner) {
		put(buffer, "; out-of-line code of ");
		put_name(output, gap.owner);
	}
	return true;
}

static bool put_mismatch(struct output *output, const struct answer *answer)
{
	put_coloured(output, RED, "mismatch");
	put_format(&output->buffer, ": %s", answer->mismatch);
	if (!answer->location.symbol)
		return true;
	put(&output->buffer, "; here it is ");
	return put_symbol(output, answer);
}

static const char *label_of(struct target *target)
{
	const struct catalog_entry *entry = &target->entry;
	text label = { 0 };

	if (target->label)
		return target->label;
	put(&label, "  [");
	put_printable(&label, entry->name);
	put(&label, *entry->release ? " " : "");
	put_printable(&label, entry->release);
	put(&label, is_names_only(target) ? ", names only" : "");
	text_string(&label);
	return target->label = label.items;
}

void put_text_object(struct output *output, struct target *target, const struct text_style *style)
{
	set_colour(output, DIM);
	put(&output->buffer, label_of(target));
	if (style->with_build || style->is_unverified) {
		auto_free char *build = must_format(" %s %.*s", target->entry.arch, SHORT_ID_LENGTH, target->entry.id);

		put_text_versions(&output->buffer, target);
		put_printable(&output->buffer, build);
	}
	put(&output->buffer, style->is_unverified ? ", unverified]" : "]");
	set_colour(output, PLAIN);
}

static void put_margin(text *buffer, const struct text_style *style)
{
	if (*style->margin)
		put(buffer, style->margin);
}

static bool put_place(struct output *output, const struct answer *answer, const struct text_style *style)
{
	const struct symq_location *location = &answer->location;
	text *buffer = &output->buffer;

	put_margin(buffer, style);
	if (style->with_reading)
		put_format(buffer, "as %-17s  ", reading_name(answer->reading));
	if (location->flags & SYMQ_NO_ADDRESS) {
		put_printable(buffer, location->section);
		put_char(buffer, '+');
	}
	if (location->status != SYMQ_ABSENT) {
		put_hex(buffer, location->flags & SYMQ_NO_ADDRESS ? location->section_offset + answer->is_return
								  : shown_address(answer));
		put(buffer, "  ");
	}
	if (!(answer->mismatch ? put_mismatch : location->symbol ? put_symbol : put_gap)(output, answer))
		return false;
	if (answer->length)
		put_format(buffer, "  %" PRIu64 " byte%s", answer->length, answer->length == 1 ? "" : "s");
	put_text_object(output, answer->target, style);
	put_char(buffer, '\n');
	return true;
}

void put_text_excerpt(struct output *output, const struct symq_frame *frame, const char *margin)
{
	CLEANUP(excerpt_deinit) struct excerpt excerpt;
	text *buffer = &output->buffer;

	read_excerpt(output->source_tree, frame, &excerpt);
	put_format(buffer, "%s      ", margin);
	put_printable(buffer, excerpt.path ?: output->source_tree);
	put_format(buffer, "%s%s\n", excerpt.misfit ? " " : ":", or_empty(excerpt.misfit));
	for (uint32_t i = 0; i < excerpt.lines.count; i++) {
		bool is_the_line = excerpt.first_line + i == frame->line;
		char *rest = excerpt.lines.items[i];

		set_colour(output, is_the_line ? BOLD : DIM);
		put_format(buffer, "%s    %c %5u  ", margin, is_the_line ? '>' : ' ', excerpt.first_line + i);
		for (const char *piece; (piece = strsep(&rest, "\t")); put(buffer, rest ? "    " : ""))
			put_printable(buffer, piece);
		set_colour(output, PLAIN);
		put_char(buffer, '\n');
	}
}

void put_text_frame(struct output *output, const struct symq_index *index, const struct symq_frame *frame, size_t width)
{
	text *buffer = &output->buffer;
	size_t start = buffer->count;

	put_name(output, frame->function ?: "??");
	put_repeated(buffer, ' ', 2 + width - min_u64(width, buffer->count - start));
	set_colour(output, GREEN);
	put_printable(buffer, frame->file ? short_path(index, frame->file) : "??");
	put_char(buffer, ':');
	if (frame->line)
		put_decimal(buffer, frame->line);
	else
		put_char(buffer, '?');
	set_colour(output, PLAIN);
	if (frame->inlined)
		put_coloured(output, DIM, "  (inlined)");
}

static bool put_members(struct output *output, const struct answer *answer, const struct text_style *style)
{
	auto_named_members named_members members = { 0 };
	auto_free char *margin = must_format("%s%s", style->margin, style->with_place ? "    " : "");

	if (!name_members_of_answer(answer, shown_name(or_empty(answer->location.symbol), output->demangle), &members))
		return false;
	put_text_members(output, &members, margin);
	if (members.count && style->remark) {
		output->buffer.count--;
		put_coloured(output, YELLOW, style->remark);
		put_char(&output->buffer, '\n');
	}
	return true;
}

static bool put_frames(struct output *output, const struct answer *answer, const struct text_style *style)
{
	text *buffer = &output->buffer;
	struct frames frames;
	size_t width = 0;

	if (!read_frames(answer, &frames))
		return false;
	if (!frames.count) {
		size_t start = buffer->count;

		if (!put_members(output, answer, style))
			return false;
		if (buffer->count > start)
			return true;
	}
	for (size_t i = 0; frames.count > 1 && i < frames.count; i++)
		width = max_u64(
			width, strnlen(shown_name(frames.list[i].function ?: "??", output->demangle), MAX_NAME_COLUMN));
	for (size_t i = 0; i < max_u64(frames.count, is_found(answer)); i++) {
		put_margin(buffer, style);
		if (style->with_place)
			put(buffer, "    ");
		if (frames.count) {
			put_text_frame(output, answer->target->index, &frames.list[i], width);
		} else {
			put_char(buffer, '(');
			put_printable(buffer, why_no_frames(answer));
			put_char(buffer, ')');
		}
		if (style->remark && i + 1 >= frames.count)
			put_coloured(output, YELLOW, style->remark);
		put_char(buffer, '\n');
	}

	const char *doubt = doubt_about_frames(answer, &frames);

	if (doubt) {
		put_margin(buffer, style);
		put(buffer, style->with_place ? "    (" : "(");
		put_printable(buffer, doubt);
		put(buffer, ")\n");
	}
	if (output->source_tree && frames.count && frames.list->file && frames.list->line)
		put_text_excerpt(output, frames.list, style->margin);
	return true;
}

bool put_text_answer(struct output *output, const struct answer *answer, const struct text_style *style)
{
	return (!style->with_place || put_place(output, answer, style)) &&
	       (style->with_frames ? put_frames(output, answer, style)
				   : !style->with_members || put_members(output, answer, style));
}

bool put_text_answers(struct output *output, const struct answers *answers, struct text_style style)
{
	size_t start = output->buffer.count;
	size_t shown = answers->is_listing ? answers->list.count : min_u64(answers->list.count, MAX_TEXT_ANSWERS);

	vector_each (answer, &answers->list)
		style.with_build |= answer->target != answers->list.items->target;
	for (size_t i = 0; i < shown; i++) {
		struct answer *answer = &answers->list.items[i];

		style.is_unverified = answers->has_evidence && !answer->evidence && !answer->mismatch;
		style.with_place |= style.is_unverified;
		if (!reopen_answer(answer) || !put_text_answer(output, answer, &style)) {
			output->buffer.count = start;
			return false;
		}
	}
	if (answers->list.count > shown)
		put_format(&output->buffer,
			   "%s... and %zu more; narrow them with -e OBJECT or -k KERNEL, or see all with --json\n",
			   style.margin, answers->list.count - shown);
	return true;
}
