#include "query/cli/search.h"

#include "query/output/json_list.h"
#include "query/resolve/names.h"

static bool put_match(struct output *output, struct answer match)
{
	if (output->json)
		return put_json_answer(output, match, false);
	/* Under the name that matched, not the one that the kernel would print there. */
	location_forget_kernel_symbol(&match.location);
	return put_text_answer(output, &match, &(struct text_style){ .margin = "", .with_place = true });
}

static bool put_matches(struct resolver *resolver, struct output *output, const char *glob, size_t *count)
{
	const target_list *all = scope_all(resolver_scope(resolver));
	auto_answers struct answers matches = { 0 };

	for (size_t i = 0; all && i < all->count; i++) {
		answers_clear(&matches);
		if (!answer_glob(&resolver->targets, all->items[i], glob, &matches))
			return false;
		vector_each (match, &matches.list) {
			if (!put_match(output, *match))
				return false;
			flush_if_full(output);
		}
		*count += matches.list.count;
		target_release(&resolver->targets, all->items[i]);
	}
	return all;
}

int search_symbols(struct resolver *resolver, struct output *output, const char *glob)
{
	text *buffer = &output->buffer;
	size_t count = 0;

	if (output->json) {
		open_json_line(output, glob);
		open_json_list(buffer, "answers");
	}

	bool is_intact = put_matches(resolver, output, glob, &count);

	if (output->json) {
		put_char(buffer, ']');
		if (!is_intact)
			put_json_field(buffer, "error", error_message());
		put(buffer, "}\n");
	} else if (!is_intact) {
		put_printable(buffer, glob);
		put(buffer, "  error\n");
	}
	text_flush(buffer);
	if (is_intact && count)
		return EXIT_ALL_FOUND;
	say("%s: %s", glob,
	    is_intact ? "no symbol in scope matches; a glob must match the whole name, so try it between stars"
		      : error_message());
	return is_intact ? EXIT_SOME_MISSING : EXIT_TROUBLE;
}
