/* arm64 prefixes all symbols of its early, EFI and hypervisor code, even mapping symbols and local labels. */
#include "build-db/normalize/passes.h"
#include "common/scan.h"

/*
 * Before scripts/mksysmap learnt this prefix, kallsyms had `__pi_$x`, and the kernel may print it for the function that
 * starts there. A wrong escape brought it back from 6.10 until the stable updates of September 2026. A release does
 * not show whether a kernel has that fix, so those are taken to hide it too.
 */
#define HIDES_PI_LABELS_SINCE 6005

/* What follows the prefix if that is a mapping symbol or a local label; else NULL. */
static const char *unprefixed_label(const char *name)
{
	if (!scan_literal(&name, "__pi_") && !scan_literal(&name, "__efistub_") && !scan_literal(&name, "__kvm_nvhe_"))
		return NULL;
	return starts_with(name, "$x") || starts_with(name, "$d") || starts_with(name, ".L") ? name : NULL;
}

static bool is_printed_alias(const struct object *object, struct symbol *first, const struct symbol *label)
{
	uint64_t version = kernel_version(object);

	if (!version || version >= HIDES_PI_LABELS_SINCE || !starts_with(label->name, "__pi_"))
		return false;
	for (const struct symbol *other = first; other < symbols_end(object) && other->key == first->key; other++)
		if (!unprefixed_label(other->name))
			return true;
	return false;
}

void drop_prefixed_labels(struct object *object)
{
	struct symbol *first = object->symbols.items; /* at the current key */
	size_t fact_count = object->facts.count;
	size_t kept = 0;

	if (object->kind != KIND_KERNEL || object->flags & OBJECT_NAMES_ONLY)
		return;
	vector_each (symbol, &object->symbols) {
		const char *label = unprefixed_label(symbol->name);

		first = first->key == symbol->key ? first : symbol;
		if (!label || is_printed_alias(object, first, symbol))
			continue;
		if (*label == '$')
			vector_push(&object->facts,
				    (struct fact){ .key = symbol->key,
						   .kind = label[1] == 'd' ? FACT_DATA_MARK : FACT_CODE_MARK });
		symbol->section = 0;
	}
	vector_each (symbol, &object->symbols)
		if (symbol->section)
			object->symbols.items[kept++] = *symbol;
	object->symbols.count = kept;
	if (object->facts.count > fact_count)
		order_facts(object);
}
