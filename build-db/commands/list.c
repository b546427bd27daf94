/* symdb list */
#include <fnmatch.h>
#include <inttypes.h>

#include "build-db/catalog/listing.h"
#include "build-db/commands/commands.h"

#define FLUSH_SIZE (64U << 10)

struct listing {
	const char *glob; /* NULL for everything */
	char *folder;     /* the database's, absolute */
	bool json;
	text output;
	uint64_t objects, kernels, modules, with_lines, index_bytes;
};

/* `names` may be NULL, or several with NAME_SEPARATOR between them. */
static bool matches(const struct listing *listing, const char *names)
{
	auto_free char *copy = must_copy(or_empty(names));
	char *rest = copy;

	for (const char *name; listing->glob && (name = strsep(&rest, NAME_SEPARATOR));)
		if (*name && fnmatch(listing->glob, name, 0) == 0)
			return true;
	return !listing->glob;
}

static void end_line(struct listing *listing)
{
	put_char(&listing->output, '\n');
	if (listing->output.count > FLUSH_SIZE)
		text_flush(&listing->output);
}

static void put_column(text *output, const char *value, size_t width)
{
	size_t start = output->count;

	put_printable(output, or_empty(value));
	put_repeated(output, ' ', 2 + width - min_u64(width, output->count - start));
}

static void put_if_known(text *output, const char *before, const char *value)
{
	if (!value)
		return;
	put(output, before);
	put_printable(output, value);
}

static void put_versions(text *output, const char *versions)
{
	auto_free char *copy = versions ? must_copy(versions) : NULL;
	char *rest = copy;

	for (const char *version; (version = strsep(&rest, NAME_SEPARATOR));)
		put_if_known(output, version == copy ? " " : ", ", version);
}

static bool is_kernel(const struct listed_object *object)
{
	return equal(object->kind, "kernel");
}

static void put_object(text *output, const struct listed_object *object)
{
	put_column(output, object->id, 40);
	put_column(output, object->arch, 7);
	put_column(output, object->has_lines ? "lines" : "names", 0);
	put_printable(output, equal(object->name, object->id) ? "(unnamed)" : object->name);
	put_if_known(output, " ", object->release);
	put_versions(output, object->versions);
	if (is_kernel(object))
		put_format(output, " (%" PRIu64 " module%s)", object->modules, object->modules == 1 ? "" : "s");
	put_if_known(output, "  from ", object->package);
}

static void put_json_names(text *output, const char *key, const char *names)
{
	auto_free char *copy = must_copy(or_empty(names));
	char *rest = copy;

	put_json_key(output, key);
	put_char(output, '[');
	for (const char *name; names && (name = strsep(&rest, NAME_SEPARATOR));) {
		put_json_string(output, name);
		put(output, rest ? "," : "");
	}
	put_char(output, ']');
}

static void put_json_object(text *output, const struct listed_object *object, const char *folder)
{
	auto_free char *index = must_format("%s/%s", folder, object->index_file);

	put_char(output, '{');
	put_json_field(output, "id", object->id);
	put_json_field(output, "name", object->name);
	put_json_field(output, "release", object->release);
	put_json_names(output, "names", object->names);
	put_json_field(output, "arch", object->arch);
	put_json_field(output, "version", object->version);
	put_json_bool(output, "has_lines", object->has_lines);
	if (is_kernel(object))
		put_json_number(output, "modules", object->modules);
	else
		put_json_field(output, "modules", NULL);
	put_json_field(output, "build_id", object->build_id);
	put_json_field(output, "kind", object->kind);
	put_json_field(output, "index", index);
	put_json_number(output, "index_bytes", object->index_bytes);
	put_json_number(output, "symbols", object->symbols);
	put_json_bool(output, "names_only", object->names_only);
	put_json_field(output, "note", object->note);
	put_json_field(output, "package", object->package);
	put_json_names(output, "versions", object->versions);
	put_char(output, '}');
}

static void show_object(void *context, const struct listed_object *object)
{
	struct listing *listing = context;

	if (!matches(listing, object->id) && !matches(listing, object->name) && !matches(listing, object->release) &&
	    !matches(listing, object->names))
		return;
	if (listing->json)
		put_json_object(&listing->output, object, or_empty(listing->folder));
	else
		put_object(&listing->output, object);
	end_line(listing);
	listing->objects++;
	listing->kernels += is_kernel(object);
	listing->modules += equal(object->kind, "module");
	listing->with_lines += object->has_lines;
	listing->index_bytes += object->index_bytes;
}

static void show_failure(void *context, const struct listed_failure *failure)
{
	struct listing *listing = context;
	text *output = &listing->output;

	if (!matches(listing, failure->path) && !matches(listing, failure->member))
		return;
	if (listing->json) {
		put_char(output, '{');
		put_json_field(output, "path", failure->path);
		put_json_field(output, "member", failure->member);
		put_json_field(output, "reason", failure->reason);
		put_json_number(output, "time", failure->time);
		put_char(output, '}');
	} else {
		put_printable(output, failure->path);
		put_if_known(output, ": ", failure->member);
		put_if_known(output, ": ", failure->reason);
	}
	end_line(listing);
}

static void put_totals(struct listing *listing)
{
	put_format(&listing->output,
		   "total: %" PRIu64 " objects (%" PRIu64 " kernel%s, %" PRIu64 " module%s), %" PRIu64
		   " with lines, %.1f MB of indexes\n",
		   listing->objects, listing->kernels, listing->kernels == 1 ? "" : "s", listing->modules,
		   listing->modules == 1 ? "" : "s", listing->with_lines, (double)listing->index_bytes / 1e6);
}

int list_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };

	if (!store_open(invocation->folder, STORE_READ, &store))
		return cannot_run();

	struct listing listing = { .glob = invocation->argument_count ? invocation->arguments[0] : NULL,
				   .folder = realpath(invocation->folder, NULL),
				   .json = invocation->json };

	if (invocation->failures)
		list_failures(&store, NULL, show_failure, &listing);
	else
		list_objects(&store, invocation->kernels, show_object, &listing);
	if (listing.objects > 1 && !invocation->json && !invocation->kernels)
		put_totals(&listing);
	text_flush(&listing.output);
	text_free(&listing.output);
	free(listing.folder);
	return EXIT_DONE;
}
