/* arm64 puts a prefix before every symbol of its early, EFI and hypervisor code, which disguises those that are none.
 */
#include "build-db/normalize/passes.h"
#include "common/scan.h"

/* Earlier kernels have `__pi_$x` in kallsyms, and may print it for the function that starts there. */
#define HIDES_PI_LABELS_SINCE 6005

/* What follows the prefix if that is a mapping symbol or a local label; else NULL. */
static const char *disguised_label(const char *name)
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
		if (!disguised_label(other->name))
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
		const char *label = disguised_label(symbol->name);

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
