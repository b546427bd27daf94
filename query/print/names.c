#include "query/print/names.h"

#include <inttypes.h>

#include "query/lib/cold/globals.h"
#include "query/lib/lookup.h"
#include "query/output/demangle.h"
#include "query/space/space.h"

#define MAX_LISTED_VARIABLES 8

static bool add_object(struct dump_names *names, struct image *image, bool is_main)
{
	struct symq_space *space = names->dump->space;

	if (!space_place(space, image, 0))
		return false;

	struct target *target = image->placements.count ? image->placements.items->target : NULL;

	vector_each (placement, &image->placements)
		target = placement->target == target ? target : NULL;
	if (!target && !names->unindexed && (image->build_id || is_main))
		names->unindexed = image;
	if (!target)
		return true;
	vector_push(&names->objects, (struct loaded_object){ image, target, is_main });
	names->has_main |= is_main;
	return target_index(space->scope->targets, target);
}

bool dump_names_init(struct dump_names *names, struct dump *dump)
{
	struct image *main = dump->space->kernel;
	struct space_hit hit;

	*names = (struct dump_names){ dump };
	if (!main && space_find(dump->space, dump->program_address, &hit) == SYMQ_ERROR)
		return false;
	if (!main && hit.mapping)
		main = hit.mapping->image;
	if (main && !add_object(names, main, true))
		return false;
	vector_each (image, &dump->space->images)
		if (*image != main && !add_object(names, *image, false))
			return false;
	return true;
}

void dump_names_deinit(struct dump_names *names)
{
	vector_free(&names->objects);
}

void advise_on_objects(const struct dump_names *names)
{
	auto_free char *message = must_copy(error_message());
	const struct loaded_object *lacking = NULL;

	/* The vDSO has no debug information to add. */
	vector_each (object, &names->objects)
		if (!lacking && !starts_with(object->target->entry.name, "linux-vdso") &&
		    cold_chunk_advice(object->target->index, CHUNK_VARIABLES))
			lacking = object;
	if (names->unindexed && (!lacking || !lacking->is_main))
		error_set(0, "%s; this build of %s is not indexed", message,
			  names->unindexed->kind == IMAGE_KERNEL ? "the kernel" : base_name(names->unindexed->name));
	else if (lacking)
		error_set(0, "%s; %s %s", message, lacking->target->entry.name,
			  cold_chunk_advice(lacking->target->index, CHUNK_VARIABLES));
}

typedef VECTOR(struct named_variable) variable_list;

/* Finds where a location was at run time. */
static void place_variable(const struct symq_location *location, struct named_variable *variable)
{
	const struct symq_index *index = variable->object->target->index;

	variable->size = location->symbol && !location->offset ? location->size : 0;
	variable->is_per_cpu = index_is_kernel_code(index) && starts_with(location->section, ".data..percpu");
	if (variable->is_per_cpu && location->flags & SYMQ_NO_ADDRESS) {
		variable->address = location->section_offset;
		variable->is_placed = true;
		return;
	}
	vector_each (placement, &variable->object->image->placements)
		if (placement->section ? placement->section == location_section(location)
				       : !(location->flags & SYMQ_NO_ADDRESS)) {
			variable->address = wrap_address(
				placement->target,
				placement->bias + (placement->section ? location->section_offset : location->address));
			variable->is_placed = true;
		}
}

/* Within one object, as C would look a name up from outside all functions. The main object's come first. */
enum rank {
	RANK_EXTERNAL,
	RANK_STATIC,
	RANK_IN_NAMESPACE,
	RANK_IN_OTHER_OBJECT,
	RANK_IN_FUNCTION = 2 * RANK_IN_OTHER_OBJECT,
};

static void add_variable(variable_list *variables, struct named_variable variable)
{
	vector_each (known, variables)
		if (known->object == variable.object && known->address == variable.address &&
		    known->is_per_cpu == variable.is_per_cpu && known->is_thread_local == variable.is_thread_local)
			return;
	variable.rank += variable.object->is_main ? 0 : RANK_IN_OTHER_OBJECT;
	vector_push(variables, variable);
}

/* Rust's symbols end in a hash, as one more part of the path. */
static bool has_path(const char *symbol, const char *name)
{
	const char *plain = shown_name(symbol, true);

	return starts_with(plain, name) && (!plain[strlen(name)] || starts_with(plain + strlen(name), "::h"));
}

static bool add_globals(const struct loaded_object *object, const char *name, variable_list *variables)
{
	const struct symq_index *index = object->target->index;
	const char *last_part = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
	auto_vector global_list globals = { 0 };
	bool is_intact = globals_named(index, last_part, &globals);

	vector_each (global, &globals) {
		struct named_variable variable = { object, .is_external = global->is_external,
						   .is_thread_local = global->kind == GLOBAL_THREAD_LOCAL };
		struct symq_location location;
		enum symq_status status =
			variable.is_thread_local ? SYMQ_ABSENT : lookup_key(index, global->key, &location);

		is_intact = is_intact && status != SYMQ_ERROR && type_by_number(index, global->type, &variable.type);
		if (status == SYMQ_FOUND || status == SYMQ_GAP)
			place_variable(&location, &variable);
		if (variable.is_thread_local)
			variable.address = global->key;

		const char *symbol = status == SYMQ_FOUND && !location.offset ? location.symbol : NULL;
		bool is_exact = symbol && has_path(symbol, name);
		bool is_in_namespace = symbol && !is_exact && strstr(shown_name(symbol, true), "::");

		variable.rank = global->is_in_function ? RANK_IN_FUNCTION
				: is_in_namespace      ? RANK_IN_NAMESPACE
				: global->is_external  ? RANK_EXTERNAL
						       : RANK_STATIC;
		if (is_intact && (is_exact || last_part == name))
			add_variable(variables, variable);
	}
	return is_intact;
}

/*
 * A symbol that is another name for a variable, as `environ` is, has that one's type. One without a size only marks a
 * place, but for `jiffies`, which the kernel's linker script makes.
 */
static bool find_type_of_alias(const struct symq_index *index, const struct symbol_info *symbol, struct type *type)
{
	bool is_jiffies = equal(symbol->name, "jiffies") && index_flags(index) & OBJECT_IS_64_BIT;
	struct global global;
	enum symq_status status = symbol->flags & SYMBOL_FUNCTION || (symbol->flags & SYMBOL_SIZELESS && !is_jiffies)
					  ? SYMQ_ABSENT
					  : global_before(index, symbol->key, &global);

	return status != SYMQ_ERROR &&
	       type_by_number(index, status == SYMQ_FOUND && global.key == symbol->key ? global.type : VOID_TYPE, type);
}

static bool add_symbols(const struct loaded_object *object, const char *name, variable_list *variables)
{
	const struct symq_index *index = object->target->index;
	struct name_search search;
	struct symbol_info symbol;
	enum symq_status status = name_search_begin(index, name, &search) ? SYMQ_FOUND : SYMQ_ERROR;

	while (status == SYMQ_FOUND && (status = name_search_next(index, &search, &symbol)) == SYMQ_FOUND) {
		struct named_variable variable = { object, .is_external = symbol.flags & SYMBOL_GLOBAL,
						   .is_function = symbol.flags & SYMBOL_FUNCTION };
		struct symq_location location;

		if (lookup_as_symbol(index, &symbol, &location) != SYMQ_FOUND ||
		    !find_type_of_alias(index, &symbol, &variable.type))
			return false;
		place_variable(&location, &variable);
		variable.rank = variable.is_external ? RANK_EXTERNAL : RANK_STATIC;
		if (symbol.origin != ORIGIN_PLT)
			add_variable(variables, variable);
	}
	return status != SYMQ_ERROR;
}

/* `libc::optind` and `xfs::xfs_params` name their objects. NULL if the name does not start with this one's. */
static const char *after_object_name(const struct loaded_object *object, const char *name)
{
	const char *own = object->target->entry.name;
	size_t length = strcspn(own, ".-");

	return !strncmp(name, own, length) && starts_with(name + length, "::") ? name + length + 2 : NULL;
}

static bool list_variables(const struct dump_names *names, const char *name, variable_list *variables)
{
	vector_each (object, &names->objects) {
		const char *own = after_object_name(object, name);

		if (!add_globals(object, name, variables) || !add_symbols(object, name, variables) ||
		    (own && (!add_globals(object, own, variables) || !add_symbols(object, own, variables))))
			return false;
	}
	return true;
}

/*
 * A program that uses a library's variable has the only live copy of it, and only the library knows its type. The
 * library's own is left as it was at the start.
 */
static void join_copies(variable_list *variables)
{
	struct named_variable *copy = variables->items;
	size_t kept = 0;

	vector_each (variable, variables) {
		if (variable == copy || !copy->object->is_main || copy->object->image->kind == IMAGE_KERNEL ||
		    variable->object->is_main || !copy->is_external || !variable->is_external || copy->is_function ||
		    copy->size != variable->size)
			variables->items[kept++] = *variable;
		else if (!copy->type.kind)
			copy->type = variable->type;
	}
	variables->count = kept;
}

/* As expressions that give each. */
static void put_variables(text *buffer, const variable_list *variables, const struct named_variable *left_out)
{
	size_t count = 0;

	vector_each (variable, variables) {
		if (variable == left_out || ++count > MAX_LISTED_VARIABLES)
			continue;
		put(buffer, count > 1 ? ", " : "");
		if (variable->is_placed && !variable->is_per_cpu && variable->type.kind) {
			put(buffer, "*(");
			put_declaration(buffer, &variable->type, "*");
			put_format(buffer, ")0x%" PRIx64, variable->address);
		} else if (variable->is_placed && !variable->is_per_cpu) {
			put_hex(buffer, variable->address);
		} else {
			put(buffer, "one");
		}
		put_format(buffer, " in %s", variable->object->target->entry.name);
	}
	if (count > MAX_LISTED_VARIABLES)
		put_format(buffer, " and %zu more", count - MAX_LISTED_VARIABLES);
}

static void note_doubts(const struct dump_names *names, const char *name, const variable_list *variables,
			const struct named_variable *chosen, text *doubt)
{
	if (variables->count > 1) {
		put_format(doubt, "%s is that of %s; there is also ", name, chosen->object->target->entry.name);
		put_variables(doubt, variables, chosen);
		put_char(doubt, '\n');
	}
	if (!names->has_main && !names->dump->space->kernel && chosen->is_external && !chosen->is_function)
		put_format(doubt, "the program is not indexed, and may have had the live copy of %s\n", name);
}

enum symq_status find_dump_variable(const struct dump_names *names, const char *name, struct named_variable *variable,
				    text *doubt)
{
	auto_vector variable_list variables = { 0 };
	auto_text text list = { 0 };
	size_t tie_count = 0;

	if (!list_variables(names, name, &variables))
		return SYMQ_ERROR;
	join_copies(&variables);

	const struct named_variable *best = variables.items;

	vector_each (each, &variables)
		best = each->rank < best->rank ? each : best;
	vector_each (each, &variables)
		tie_count += each->rank == best->rank;
	if (tie_count == 1) {
		*variable = *best;
		note_doubts(names, name, &variables, best, doubt);
		return SYMQ_FOUND;
	}
	put_variables(&list, &variables, NULL);
	if (tie_count)
		error_set(0, "several are called %s: %s", name, text_string(&list));
	else
		error_set(0, "no global is called %s", name);
	return tie_count ? SYMQ_AMBIGUOUS : SYMQ_ABSENT;
}

enum symq_status find_dump_type(const struct dump_names *names, const char *name, struct type *type)
{
	auto_vector type_list types = { 0 };
	bool is_intact = true;
	size_t count = 0;

	vector_each (object, &names->objects) {
		is_intact = is_intact && find_types(object->target->index, name, &types);
		vector_keep_if(found, &types, !(found->flags & TYPE_IS_LOCAL));
		count = types.count;
		if (count && object->is_main)
			break;
	}
	if (is_intact && count == 1)
		*type = types.items[0];
	else if (is_intact && count)
		error_set(0, "%s has %zu definitions that differ; reach the one that is meant through a variable", name,
			  count);
	else if (is_intact)
		error_set(0, "no type is called %s", name);
	return !is_intact ? SYMQ_ERROR : count == 1 ? SYMQ_FOUND : count ? SYMQ_AMBIGUOUS : SYMQ_ABSENT;
}

enum symq_status find_dump_enumerator(const struct dump_names *names, const char *name, struct type *enumeration,
				      uint64_t *value)
{
	enum symq_status status = SYMQ_ABSENT;

	vector_each (object, &names->objects)
		if (status == SYMQ_ABSENT)
			status = find_enumerator(object->target->index, name, enumeration, value);
	if (status == SYMQ_AMBIGUOUS)
		error_set(0, "several enumerators are called %s, and their values differ", name);
	return status;
}

bool define_in_dump(const struct dump_names *names, struct type *type)
{
	if (!underlying_type(type, type))
		return false;
	if (!(type->flags & TYPE_IS_INCOMPLETE) || !type->name || !type_keyword(type) || type->flags & TYPE_IS_LOCAL)
		return true;

	auto_free char *name = must_format("%s %s", type_keyword(type), type->name);
	auto_vector type_list own = { 0 };
	bool is_intact = find_types(type->index, name, &own);
	size_t count = own.count;

	/* What its own object defines in several ways is none of another's. */
	if (count == 1)
		*type = own.items[0];
	return is_intact && (count || find_dump_type(names, name, type) != SYMQ_ERROR);
}
