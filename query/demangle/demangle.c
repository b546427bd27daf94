/* Apart from the rest of libsymq, so that a static program carries libiberty only if it calls this. */
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "common/util.h"
#include "query/lib/symq.h"

#define STYLE (DMGL_PARAMS | DMGL_ANSI)
/* libiberty refuses a C++ name of over 1,024 bytes, and real Rust names stay far below this. */
#define MAX_VERSIONED_STEM 4096

struct plain {
	char *buffer;
	size_t size, length;
	jmp_buf too_long;
};

/* A name can refer to its own parts, and so be made to expand without end. */
static void append(const char *piece, size_t length, void *context)
{
	struct plain *plain = context;

	if (plain->length + length > SYMQ_MAX_DEMANGLED_LENGTH)
		longjmp(plain->too_long, 1);
	if (plain->length < plain->size)
		memcpy(plain->buffer + plain->length, piece, min_u64(length, plain->size - plain->length));
	plain->length += length;
}

/* Older Rust names are valid C++ ones too, so Rust goes first. */
static bool expand(const char *stem, const char *version, struct plain *plain)
{
	if (setjmp(plain->too_long))
		return false;
	if (!rust_demangle_callback(stem, STYLE, append, plain)) {
		plain->length = 0;
		if (!cplus_demangle_v3_callback(stem, STYLE, append, plain))
			return false;
	}
	append(version, strlen(version), plain);
	return true;
}

size_t symq_demangle(const char *name, char *buffer, size_t size)
{
	struct plain plain = { buffer, size };
	const char *version = strchrnul(name, '@');
	char stem[MAX_VERSIONED_STEM];

	if (*version && version - name < MAX_VERSIONED_STEM) {
		*(char *)mempcpy(stem, name, (size_t)(version - name)) = 0;
		name = stem;
	}
	if (!expand(name, name == stem ? version : "", &plain))
		plain.length = 0;
	if (size)
		buffer[min_u64(plain.length, size - 1)] = 0;
	return plain.length;
}
