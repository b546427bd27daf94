/*
 * Types, from DWARF to CHUNK_TYPES. A type's stored number is known only once all units have been read, so until then
 * a unit refers to the types that it uses by handles of its own.
 */
#pragma once

#include "build-db/dwarf/line_table.h"
#include "build-db/model/object.h"

/* What all threads share. */
struct type_graph *type_graph_create(bool is_module);
void type_graph_destroy(struct type_graph *graph);

/* What one thread keeps from unit to unit. */
struct type_reader *type_reader_create(struct type_graph *graph, const struct dwarf_file *file);
void type_reader_destroy(struct type_reader *reader);

/* The types that one unit uses. All zeros is empty. It belongs to the graph, and needs no freeing. */
struct unit_types {
	struct type_uses *uses;
};

/* `linked` is the unit's header in the linked file, and `unit` its split unit if it has one. */
void start_unit_types(struct type_reader *reader, struct unit_cache *cache, const struct unit_header *linked,
		      const struct dwarf_unit *unit, const struct line_table *files, struct unit_types *types);
/*
 * Between those two calls: the handle of the type that an AT_TYPE leads to. `unit` holds the entry that has the
 * attribute, and need not be the one being read. A unit's handles count up from 1, and asking again is cheap.
 */
uint32_t type_handle(struct type_reader *reader, const struct dwarf_unit *unit, const struct dwarf_value *reference);
/* False if some types were damaged. They are TYPE_UNKNOWN, and the rest are kept. */
bool end_unit_types(struct type_reader *reader);
/* After a thread's last unit: reads its share of the type units of the linked file or its package. */
bool read_type_units(struct type_reader *reader, struct unit_cache *cache, const struct dwarf_file *package);

/* After all threads: numbers the types, in a way that does not depend on the threads, and stores them. */
void store_types(struct type_graph *graph, struct object *object);
/* After that, on any thread. Handle 0 gives VOID_TYPE. */
uint32_t stored_type(const struct unit_types *types, uint32_t handle);
