#include "query/output/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#include "common/hash.h"
#include "common/text.h"

/* A name can refer to its own parts, and so be made to expand without end. */
#define MAX_DEMANGLED_LENGTH (64U << 10)
/* A longer one can also keep the demangler searching a parameter pack for ever, with no output. */
#define MAX_HARMLESS_LENGTH 100
#define MAX_MICROSECONDS 100000
/* Demangling costs many lookups' time, and a batch of addresses meets the same names again and again. */
#define CACHE_SIZE (1U << 16)
#define MAX_CACHED_BYTES (64U << 20)

struct cached {
	char *name;
	const char *plain; /* in the same allocation; NULL if there is none */
};

static sigjmp_buf too_costly;

static void give_up(int signal_number)
{
	(void)signal_number;
	siglongjmp(too_costly, 1);
}

static void append(const char *piece, size_t length, void *context)
{
	text *plain = context;

	if (plain->count + length > MAX_DEMANGLED_LENGTH)
		give_up(0);
	put_bytes(plain, piece, length);
}

static void limit_cpu_time(const char *name, suseconds_t microseconds)
{
	if (strlen(name) <= MAX_HARMLESS_LENGTH)
		return;
	if (microseconds)
		sigaction(SIGVTALRM, &(struct sigaction){ .sa_handler = give_up, .sa_flags = SA_NODEFER }, NULL);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = microseconds }, NULL);
}

/* Older Rust names are valid C++ ones too, so Rust goes first. */
static bool expand(const char *name, text *plain)
{
	size_t start = plain->count;

	if (sigsetjmp(too_costly, 0))
		return false;
	if (rust_demangle_callback(name, DMGL_PARAMS | DMGL_ANSI, append, plain))
		return true;
	plain->count = start;
	/* Nothing may allocate while the timer runs. */
	vector_reserve(plain, MAX_DEMANGLED_LENGTH + 1);
	limit_cpu_time(name, MAX_MICROSECONDS);
	return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, append, plain);
}

static size_t fill(struct cached *cached, const char *name)
{
	static text both;
	size_t stem_length = strcspn(name, "@");
	auto_free char *stem = must_copy_part(name, stem_length);

	both.count = 0;
	put_bytes(&both, name, strlen(name) + 1);

	bool is_mangled = expand(stem, &both);

	limit_cpu_time(stem, 0);
	put_bytes(&both, name + stem_length, strlen(name + stem_length) + 1);
	cached->name = memcpy(must_resize(cached->name, both.count, 1), both.items, both.count);
	cached->plain = is_mangled ? cached->name + strlen(name) + 1 : NULL;
	return both.count;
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
