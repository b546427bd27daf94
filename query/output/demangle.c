#include "query/output/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "common/hash.h"
#include "common/text.h"

/* A name can refer to its own parts, and so be made to expand without end. */
#define MAX_DEMANGLED_LENGTH (64U << 10)
/* Demangling costs many lookups' time, and a batch of addresses meets the same names again and again. */
#define CACHE_SIZE (1U << 16)
#define MAX_CACHED_BYTES (64U << 20)

struct cached {
	char *name;
	const char *plain; /* in the same allocation; NULL if there is none */
};

struct expansion {
	text plain;
	jmp_buf too_long;
};

static void append(const char *piece, size_t length, void *context)
{
	struct expansion *expansion = context;

	if (expansion->plain.count + length > MAX_DEMANGLED_LENGTH)
		longjmp(expansion->too_long, 1);
	put_bytes(&expansion->plain, piece, length);
}

/* Older Rust names are valid C++ ones too, so Rust goes first. */
static bool expand(const char *name, struct expansion *expansion)
{
	size_t start = expansion->plain.count;

	if (setjmp(expansion->too_long))
		return false;
	if (rust_demangle_callback(name, DMGL_PARAMS | DMGL_ANSI, append, expansion))
		return true;
	expansion->plain.count = start;
	return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, append, expansion);
}

static size_t fill(struct cached *cached, const char *name)
{
	static struct expansion expansion;
	size_t stem_length = strcspn(name, "@");
	auto_free char *stem = must_copy_part(name, stem_length);

	expansion.plain.count = 0;
	put_bytes(&expansion.plain, name, strlen(name) + 1);

	bool is_mangled = expand(stem, &expansion);

	put_bytes(&expansion.plain, name + stem_length, strlen(name + stem_length) + 1);
	cached->name = memcpy(must_resize(cached->name, expansion.plain.count, 1), expansion.plain.items,
			      expansion.plain.count);
	cached->plain = is_mangled ? cached->name + strlen(name) + 1 : NULL;
	return expansion.plain.count;
}

const char *demangle(const char *name)
{
	static struct cached cache[CACHE_SIZE];
	static size_t cached_bytes;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R' && !starts_with(name, "_GLOBAL_")))
		return NULL;

	struct cached *cached = &cache[hash_string(name) % CACHE_SIZE];

	if (cached->name && equal(cached->name, name))
		return cached->plain;
	if (cached_bytes > MAX_CACHED_BYTES) {
		array_each (old, cache) {
			free(old->name);
			old->name = NULL;
		}
		cached_bytes = 0;
	}
	cached_bytes += fill(cached, name);
	return cached->plain;
}
