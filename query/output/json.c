#include "query/output/demangle.h"
#include "query/output/evidence.h"
#include "query/output/json_list.h"
#include "query/output/layout.h"
#include "query/output/source.h"
#include "query/resolve/reopen.h"

static void put_hex_field(text *buffer, const char *key, bool is_known, uint64_t value)
{
	put_json_key(buffer, key);
	put(buffer, is_known ? "\"" : "null");
	if (is_known) {
		put_hex(buffer, value);
		put_char(buffer, '"');
	}
}

static void open_object(text *buffer, const char *key)
{
	put_json_key(buffer, key);
	put_char(buffer, '{');
}

static void put_name(struct output *output, const char *key, const char *name)
{
	const char *plain = name && output->demangle ? demangle(name) : NULL;

	put_json_field(&output->buffer, key, name);
	if (plain)
		put_json_field(&output->buffer, "demangled", plain);
}

void put_json_object(text *buffer, const struct catalog_entry *entry)
{
	open_object(buffer, "object");
	put_json_field(buffer, "id", entry->id);
	put_json_field(buffer, "name", entry->name);
	put_json_field(buffer, "build_id", entry->flags & OBJECT_HAS_BUILD_ID ? entry->id : NULL);
	put_json_field(buffer, "arch", entry->arch);
	put_json_field(buffer, "release", entry->release);
	put_char(buffer, '}');
}

static bool put_aliases(text *buffer, const char *key, const struct answer *answer)
{
	struct alias_search search = { 0 };
	const char *alias;
	bool intact;

	put_json_key(buffer, key);
	put_char(buffer, '[');
	while ((intact = next_alias(answer, &search, &alias)) && alias) {
		separate_json_item(buffer);
		put_json_string(buffer, alias);
	}
	put_char(buffer, ']');
	return intact;
}

static bool put_symbol(struct output *output, const struct answer *answer)
{
	static const char *const origins[ORIGIN_COUNT] = { "symtab",   "minidebuginfo", "dynsym",   "plt",
							   "kallsyms", "dwarf",         "gopclntab" };
	const struct symq_location *location = &answer->location;
	text *buffer = &output->buffer;
	struct symbol_info symbol;
	bool intact;

	if (!location->symbol) {
		put_json_field(buffer, "symbol", NULL);
		return true;
	}
	if (!index_symbol(answer->target->index, location_symbol(location), &symbol))
		return false;
	open_object(buffer, "symbol");
	put_name(output, "name", location->symbol);
	put_json_number(buffer, "offset", location->offset + answer->is_return);
	put_json_number(buffer, "size", location->size);
	put_json_bool(buffer, "size_guessed", location->flags & SYMQ_SIZE_GUESSED);
	intact = put_aliases(buffer, "aliases", answer) &&
		 (!(symbol.flags & SYMBOL_SHARED) || put_aliases(buffer, "shared_with", answer));
	put_json_field(buffer, "source", origins[symbol.origin]);
	put_char(buffer, '}');
	return intact;
}

static bool put_gap(struct output *output, const struct answer *answer)
{
	const struct symq_location *location = &answer->location;
	text *buffer = &output->buffer;
	struct gap_details gap;

	if (!read_gap(answer, &gap))
		return false;
	if (gap.after) {
		open_object(buffer, "after");
		put_name(output, "name", gap.after);
		put_json_number(buffer, "distance", gap.distance);
		put_char(buffer, '}');
	} else {
		put_json_field(buffer, "after", NULL);
	}
	if (gap.owner) {
		open_object(buffer, "owner");
		put_name(output, "name", gap.owner);
		put_char(buffer, '}');
	}
	if (gap.region != REGION_UNMARKED) {
		open_object(buffer, "region");
		put_hex_field(buffer, "address", !(location->flags & SYMQ_NO_ADDRESS),
			      location->address - location->section_offset + gap.region_offset);
		put_hex_field(buffer, "section_offset", true, gap.region_offset);
		put_json_field(buffer, "kind", gap.region == REGION_CODE ? "code" : "data");
		put_char(buffer, '}');
	}
	return true;
}

static bool put_kernel_form(text *buffer, const struct answer *answer)
{
	auto_text text printed = { 0 };
	struct kernel_form form;

	if (!read_kernel_form(answer, &form))
		return false;
	if (form.name) {
		put(&printed, form.name);
		put_char(&printed, '+');
		put_hex(&printed, form.offset);
		put_char(&printed, '/');
		put_hex(&printed, form.size);
	}
	if (form.module.length)
		put_format(&printed, " [%.*s]", (int)form.module.length, form.module.start);
	put_json_field(buffer, "kallsyms", text_string(&printed));
	return true;
}

static void put_excerpt(struct output *output, const struct symq_frame *frame)
{
	CLEANUP(excerpt_deinit) struct excerpt excerpt;
	text *buffer = &output->buffer;

	read_excerpt(output->source_tree, frame, &excerpt);
	open_object(buffer, "excerpt");
	put_json_field(buffer, "file", excerpt.path);
	if (excerpt.misfit)
		put_json_field(buffer, "note", excerpt.misfit);
	put_json_number(buffer, "first_line", excerpt.first_line);
	put_json_key(buffer, "lines");
	put_char(buffer, '[');
	vector_each (line, &excerpt.lines) {
		separate_json_item(buffer);
		put_json_string(buffer, *line);
	}
	put(buffer, "]}");
}

static bool put_frames(struct output *output, const struct answer *answer)
{
	text *buffer = &output->buffer;
	auto_named_members named_members members = { 0 };
	struct frames frames;

	if (!read_frames(answer, &frames))
		return false;
	put_json_key(buffer, "frames");
	put_char(buffer, '[');
	for (const struct symq_frame *frame = frames.list; frame < frames.list + frames.count; frame++) {
		separate_json_item(buffer);
		put_char(buffer, '{');
		put_name(output, "function", frame->function);
		put_json_field(buffer, "file", frame->file);
		put_json_number(buffer, "line", frame->line);
		put_json_number(buffer, "column", frame->column);
		if (output->add_to_frame)
			output->add_to_frame(output->frame_context, (size_t)(frame - frames.list), frames.count);
		put_char(buffer, '}');
	}
	put_char(buffer, ']');
	if (!frames.count &&
	    !name_members_of_answer(answer, shown_name(or_empty(answer->location.symbol), true), &members))
		return false;
	put_json_members(buffer, &members, "type");
	if (!frames.count)
		put_json_field(buffer, "note", members.count ? "the address is in a variable" : answer->mismatch ?: why_no_frames(answer));
	else if (doubt_about_frames(answer, &frames))
		put_json_field(buffer, "note", doubt_about_frames(answer, &frames));
	if (frames.count && output->source_tree && frames.list->file && frames.list->line)
		put_excerpt(output, frames.list);
	return true;
}

static bool put_answer(struct output *output, const struct answer *answer, bool with_evidence)
{
	const struct symq_location *location = &answer->location;
	bool is_placed = location->status != SYMQ_ABSENT;
	bool is_gap = location->status == SYMQ_GAP && !answer->mismatch;
	text *buffer = &output->buffer;

	separate_json_item(buffer);
	put_char(buffer, '{');
	put_json_field(buffer, "status", answer->mismatch ? "mismatch" : is_gap ? "gap" : "found");
	put_json_object(buffer, &answer->target->entry);
	if (with_evidence)
		put_json_evidence(buffer, answer->evidence, !answer->mismatch);
	put_json_field(buffer, "reading", reading_name(answer->reading));
	put_hex_field(buffer, "address", is_placed && !(location->flags & SYMQ_NO_ADDRESS), shown_address(answer));
	put_json_field(buffer, "section", location->section);
	put_hex_field(buffer, "section_offset", is_placed, location->section_offset + answer->is_return);
	if (answer->length)
		put_json_number(buffer, "length", answer->length);
	if (!put_symbol(output, answer) || (is_gap && !put_gap(output, answer)))
		return false;
	if (is_placed && index_is_kernel_code(answer->target->index) && !put_kernel_form(buffer, answer))
		return false;
	if (!put_frames(output, answer))
		return false;
	put_char(buffer, '}');
	return true;
}

bool put_json_answer(struct output *output, struct answer answer, bool with_evidence)
{
	size_t start = output->buffer.count;

	if (reopen_answer(&answer) && put_answer(output, &answer, with_evidence))
		return true;
	output->buffer.count = start;
	return false;
}

void open_json_line(struct output *output, const char *query)
{
	put(&output->buffer, "{\"query\":");
	put_json_string(&output->buffer, query);
}

bool close_json_line(struct output *output, const struct answers *answers)
{
	size_t start = output->buffer.count;

	put(&output->buffer, ",\"answers\":[");
	vector_each (answer, &answers->list)
		if (!put_json_answer(output, *answer, answers->has_evidence)) {
			output->buffer.count = start;
			return false;
		}
	put_char(&output->buffer, ']');
	if (answers->note)
		put_json_field(&output->buffer, "note", answers->note);
	put(&output->buffer, "}\n");
	return true;
}

void close_json_line_with_error(struct output *output, const char *error)
{
	put(&output->buffer, ",\"answers\":[]");
	put_json_field(&output->buffer, "error", error);
	put(&output->buffer, "}\n");
}
