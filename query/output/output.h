/* Answers as text and as JSON. Where a function returns false an index is damaged, and its output is to be dropped. */
#pragma once

#include "query/output/details.h"

enum exit_status {
	EXIT_ALL_FOUND,
	EXIT_SOME_MISSING,
	EXIT_TROUBLE
};

struct output {
	text buffer;
	bool json, demangle, colour;
	bool is_full;            /* a report shows locals, registers and strings too, which may be secret */
	const char *source_tree; /* may be NULL */
	/* In JSON, adds fields to one of an answer's `count` frames. May be NULL. */
	void (*add_to_frame)(void *context, size_t number, size_t count);
	void *frame_context;
};

#define OUTPUT_FLUSH_SIZE (64U << 10)
#define MAX_TEXT_ANSWERS 20

static inline void flush_if_full(struct output *output)
{
	if (output->buffer.count >= OUTPUT_FLUSH_SIZE)
		text_flush(&output->buffer);
}

/* How much to say of an answer in text. */
struct text_style {
	const char *margin; /* before every line */
	bool with_place;    /* the first line, which a log's own line may make needless */
	bool with_frames;
	bool with_members; /* of a variable; `with_frames` gives them too */
	bool with_reading;
	bool with_build;    /* tells objects of one name apart */
	bool is_unverified; /* only its name ties the build to a log or a dump */
	const char *remark; /* after the last frame; may be NULL */
};

/* Without a newline. The function's name is padded to `width`. */
void put_text_frame(struct output *output, const struct symq_index *index, const struct symq_frame *frame,
		    size_t width);
/* The lines around the frame, from the output's source tree. */
void put_text_excerpt(struct output *output, const struct symq_frame *frame, const char *margin);
/* As `  [vmlinux 6.1.0-50-cloud-amd64]`. */
void put_text_object(struct output *output, struct target *target, const struct text_style *style);
bool put_text_answer(struct output *output, const struct answer *answer, const struct text_style *style);
/* The first few, and how to narrow them. */
bool put_text_answers(struct output *output, const struct answers *answers, struct text_style style);

/* A JSON line is opened, given any fields of the caller's, and closed with its answers or an error. */
void open_json_line(struct output *output, const char *query);
/* The field `object`. */
void put_json_object(text *buffer, const struct catalog_entry *entry);
/* One item of a list of answers. */
bool put_json_answer(struct output *output, struct answer answer, bool with_evidence);
bool close_json_line(struct output *output, const struct answers *answers);
void close_json_line_with_error(struct output *output, const char *error);
