/* The passes of normalize(), in order. */
#pragma once

#include "build-db/model/intervals.h"
#include "build-db/model/object.h"

/* Sorts the facts by key and drops repeats. */
void order_facts(struct object *object);
/* Moves ppc64 ELFv1 function symbols from their descriptors to their code. */
void follow_descriptors(struct object *object);
/* Makes one symbol of each that several tables list, and sorts the symbols by key. */
void merge_duplicates(struct object *object);
/* A file that defines `linux_banner` is a kernel, whose release the banner gives. */
void identify_kernel(struct object *object);
/* Drops kallsyms' symbols once the table that they were made from is there. */
void prefer_symbol_table(struct object *object);
/* Treats `__pi_$x` and `__kvm_nvhe_.L1` in a kernel as `$x` and `.L1` are treated. */
void drop_prefixed_labels(struct object *object);
/* Gives a symbol to each function that only DWARF names. */
void name_from_dwarf(struct object *object);
/* Orders the symbols of one place, best first, and flags the aliases. */
void merge_aliases(struct object *object);
/* Flags the aliases that are different functions, which the linker folded. */
void mark_shared_symbols(struct object *object);
/* Drops the mapping marks and stubs that a symbol covers. */
void drop_covered_facts(struct object *object);
/* Runs each sizeless symbol on to whatever ends it. */
void extend_sizeless(struct object *object);
/* Works out where the kernel loads each code section of a module. */
void lay_out_module(struct object *object);
/* Gives each symbol its size as the kernel counts it, and says which symbol the kernel prints where. */
void measure_as_kernel(struct object *object, interval_list *printed);
/* Turns symbols, gaps and regions into disjoint ranges. */
void flatten_places(struct object *object, const interval_list *printed);

/* What the passes share. */

/* The keys that sized symbols cover, flattened; a value is a symbol's number. */
void find_covered(const struct object *object, interval_list *covered);
/* The keys of the sections, in order; a value is a section's number. */
void find_section_spans(const struct object *object, interval_list *spans);
const struct fact *fact_at(const struct object *object, enum fact_kind kind, uint64_t key);
bool symbol_starts_at(const struct object *object, uint64_t key);
/* The end of the run of symbols that share the key of `first`. */
struct symbol *next_key(const struct object *object, struct symbol *first);

static inline uint32_t symbol_number(const struct object *object, const struct symbol *symbol)
{
	return (uint32_t)(symbol - object->symbols.items) + 1;
}

static inline struct symbol *symbols_end(const struct object *object)
{
	return object->symbols.count ? object->symbols.items + object->symbols.count : object->symbols.items;
}

/* Whether an address can have this symbol as its answer. */
static inline bool is_placed(const struct symbol *symbol)
{
	return !(symbol->flags & (SYMBOL_OUTSIDE | SYMBOL_HIDDEN));
}

static inline bool is_mark(const struct fact *fact)
{
	return fact->kind == FACT_CODE_MARK || fact->kind == FACT_DATA_MARK;
}
