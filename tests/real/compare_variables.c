/*
 * compare_variables FILE INDEX [STEP]: holds an index's variables and calls against what libdw reads, in every STEP-th
 * function of the file. Prints each difference, then the counts, and exits with 1 if there was any.
 */
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <search.h>

#include "common/text.h"
#include "query/lib/cold/calls.h"
#include "query/lib/cold/globals.h"
#include "query/lib/cold/variables.h"
#include "query/lib/lookup.h"

#define SAMPLES_PER_RANGE 8

static Dwfl_Module *module;
static Dwarf_Addr bias;
static const struct symq_index *stored;
static const struct architecture *architecture;
static unsigned long step = 1;
static struct {
	unsigned long functions, variables, placed, calls, arguments, globals, differences;
} counts;

static bool find_key(Dwarf_Addr address, uint64_t *key)
{
	struct symq_location location;

	*key = address;
	if (index_is_linked(stored))
		return true;
	address += bias;

	int section = dwfl_module_relocate_address(module, &address);
	const char *name = section < 0 ? NULL : dwfl_module_relocation_info(module, (unsigned)section, NULL);

	return name && symq_lookup_section(stored, name, address, &location) != SYMQ_ABSENT && location.section &&
	       location_key(stored, &location, key);
}

static void differ(uint64_t key, const char *what, const char *ours, const char *theirs)
{
	printf("0x%" PRIx64 ": %s: '%s', but libdw has '%s'\n", key, what, ours, theirs);
	counts.differences++;
}

/* Both sides spell an expression as its operations and their plain operands. Branches and types are left bare. */
static void spell_operation(text *words, unsigned opcode, uint64_t first, uint64_t second)
{
	put_format(words, "%x(%" PRIx64 ",%" PRIx64 ") ", opcode, first, second);
}

static void spell_theirs(text *words, Dwarf_Attribute *attribute, Dwarf_Op *operations, size_t count)
{
	static const uint8_t standard[256] = { [0xe0] = 0x9b, [0xf2] = 0xa0, 0xa3,          0xa4,          0xa5,
					       0xa6,          0xa8,          [0xf9] = 0xa9, [0xfb] = 0xa1, 0xa2 };

	for (Dwarf_Op *op = operations; op < operations + count; op++) {
		unsigned opcode = standard[op->atom] ?: op->atom;
		uint64_t first = op->number;
		uint64_t second = opcode == DW_OP_bregx || opcode == DW_OP_bit_piece ? op->number2 : 0;
		Dwarf_Attribute inner;
		Dwarf_Block block;

		if (opcode == DW_OP_addrx && !dwarf_getlocation_attr(attribute, op, &inner) &&
		    !dwarf_formaddr(&inner, &first))
			opcode = DW_OP_addr;
		if (opcode == DW_OP_constx && !dwarf_getlocation_attr(attribute, op, &inner) &&
		    !dwarf_formudata(&inner, &first))
			opcode = architecture->address_size == 8 ? DW_OP_const8u : DW_OP_const4u;
		if (opcode == DW_OP_addr && !find_key(first, &first))
			first = 0;
		if (opcode == DW_OP_entry_value && !dwarf_getlocation_attr(attribute, op, &inner) &&
		    !dwarf_formblock(&inner, &block)) {
			first = block.data[0];
			if (first == DW_OP_regval_type || first == DW_OP_GNU_regval_type) {
				spell_operation(words, opcode, DW_OP_reg0 + block.data[1], 0);
				opcode = DW_OP_convert;
			}
		}
		if (opcode == DW_OP_bra || opcode == DW_OP_skip || opcode == DW_OP_implicit_pointer ||
		    opcode == DW_OP_const_type || opcode == DW_OP_convert || opcode == DW_OP_reinterpret ||
		    opcode == DW_OP_GNU_parameter_ref)
			first = 0;
		spell_operation(words, opcode, first, second);
	}
}

static uint8_t first_opcode(struct expression expression)
{
	return expression.size && expression.bytes ? *expression.bytes : 0;
}

static uint64_t read_operand(struct cursor *code, unsigned opcode)
{
	struct symq_location location;
	uint64_t value;

	switch (opcode) {
	case DW_OP_addr:
		value = cursor_unsigned(code, architecture->address_size);
		return index_is_linked(stored) || lookup_key(stored, value, &location) != SYMQ_ABSENT ? value : 0;
	case DW_OP_const1u ... DW_OP_const8s:
		return opcode & 1 ? (uint64_t)cursor_signed(code, 1U << (opcode - DW_OP_const1u) / 2)
				  : cursor_unsigned(code, 1U << (opcode - DW_OP_const1u) / 2);
	case DW_OP_consts:
	case DW_OP_fbreg:
	case DW_OP_breg0 ... DW_OP_breg31:
		return (uint64_t)cursor_sleb128(code);
	case DW_OP_constu:
	case DW_OP_plus_uconst:
	case DW_OP_regx:
	case DW_OP_bregx:
	case DW_OP_piece:
	case DW_OP_bit_piece:
	case DW_OP_regval_type:
		return cursor_uleb128(code);
	case DW_OP_pick:
	case DW_OP_deref_size:
	case DW_OP_deref_type:
		return cursor_byte(code);
	case DW_OP_implicit_value:
		cursor_bytes(code, value = cursor_uleb128(code));
		return value;
	case DW_OP_entry_value:
		return first_opcode(next_expression(code));
	default:
		cursor_bytes(code, opcode == DW_OP_bra || opcode == DW_OP_skip ? 2 : 0);
		return 0;
	}
}

static void spell_ours(text *words, struct expression expression)
{
	for (struct cursor code = cursor_over(expression.bytes, expression.size, architecture->is_big_endian);
	     cursor_left(&code);) {
		unsigned opcode = cursor_byte(&code);
		uint64_t first = read_operand(&code, opcode);

		spell_operation(words, opcode, first,
				opcode == DW_OP_bregx || opcode == DW_OP_bit_piece
					? cursor_leb128(&code, opcode == DW_OP_bregx)
					: 0);
		if ((opcode >= DW_OP_const_type && opcode <= DW_OP_reinterpret) || opcode == DW_OP_GNU_parameter_ref)
			cursor_uleb128(&code);
		cursor_bytes(&code, opcode == DW_OP_const_type ? cursor_byte(&code) : 0);
	}
}

/* False if libdw cannot read it. */
static bool spell_attribute(text *words, Dwarf_Die *die, unsigned name, Dwarf_Addr address)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	int found = dwarf_attr_integrate(die, name, &attribute)
			    ? dwarf_getlocation_addr(&attribute, address, &operations, &count, 1)
			    : 0;

	if (found > 0)
		spell_theirs(words, &attribute, operations, count);
	return found >= 0;
}

static bool spell_place(text *words, Dwarf_Die *die, Dwarf_Addr address)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	Dwarf_Sword number;

	if (dwarf_hasattr(die, DW_AT_location) || !dwarf_attr_integrate(die, DW_AT_const_value, &attribute))
		return spell_attribute(words, die, DW_AT_location, address);

	const char *string = dwarf_formstring(&attribute);
	bool is_signed = attribute.form == DW_FORM_sdata || attribute.form == DW_FORM_implicit_const;

	if (string || !dwarf_formblock(&attribute, &block)) {
		spell_operation(words, DW_OP_implicit_value, string ? strlen(string) + 1 : block.length, 0);
		return true;
	}
	if (is_signed ? dwarf_formsdata(&attribute, &number) : dwarf_formudata(&attribute, (Dwarf_Word *)&number))
		return false;
	if (architecture->address_size == 4 && (uint64_t)number > INT32_MAX)
		spell_operation(words, DW_OP_const_type, 0, 0);
	else
		spell_operation(words, is_signed && number < 0 ? DW_OP_consts : DW_OP_constu, (uint64_t)number, 0);
	spell_operation(words, DW_OP_stack_value, 0, 0);
	return true;
}

struct sample {
	Dwarf_Addr address;
	uint64_t key;
	struct variables variables;
	bool *is_matched;
	uint32_t frame_count;
};

/* What only the DWARF's own entries can evaluate is stored as optimized out. */
static bool is_left_out(const char *theirs)
{
	return strstr(theirs, "fd(") || strstr(theirs, "98(") || strstr(theirs, "99(") ||
	       (strstr(theirs, "a3(") && strstr(theirs, "a8("));
}

static void check_variable(struct sample *sample, Dwarf_Die *die, uint32_t depth)
{
	bool is_argument = dwarf_tag(die) == DW_TAG_formal_parameter;
	const char *name = or_empty(dwarf_diename(die));
	auto_text text theirs = { 0 };
	auto_text text ours = { 0 };

	if (dwarf_hasattr(die, DW_AT_declaration) || (!is_argument && !*name))
		return;

	bool is_read = spell_place(&theirs, die, sample->address);

	counts.variables++;
	vector_each (variable, &sample->variables.list) {
		bool *is_matched = &sample->is_matched[variable - sample->variables.list.items];

		if (*is_matched || variable->depth != depth || variable->is_argument != is_argument ||
		    !equal(variable->name, name))
			continue;
		ours.count = 0;
		spell_ours(&ours, variable->place);
		if (!is_read || equal(text_string(&ours), text_string(&theirs)) ||
		    (!ours.count && is_left_out(theirs.items))) {
			counts.placed += is_read && ours.count;
			*is_matched = true;
			return;
		}
	}
	differ(sample->key, name, ours.items ? text_string(&ours) : "no such variable", text_string(&theirs));
}

static bool has_ranges(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

/* The last inlined call that holds the address, and how deep it is. */
// NOLINTNEXTLINE(misc-no-recursion)
static void find_chain(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *trail, uint32_t depth, Dwarf_Die *chain,
		       uint32_t *count)
{
	Dwarf_Die die;

	for (int status = dwarf_child(parent, &die); !status; status = dwarf_siblingof(&die, &die)) {
		bool is_inlined = dwarf_tag(&die) == DW_TAG_inlined_subroutine;

		trail[depth] = die;
		if (is_inlined && dwarf_haspc(&die, address) > 0)
			memcpy(chain, trail, (*count = depth + 1) * sizeof(die));
		if (is_inlined || dwarf_tag(&die) == DW_TAG_lexical_block)
			find_chain(&die, address, trail, depth + is_inlined, chain, count);
	}
}

// NOLINTNEXTLINE(misc-no-recursion)
static void check_scope(struct sample *sample, Dwarf_Die *scope, uint32_t depth)
{
	Dwarf_Die die;

	for (int status = dwarf_child(scope, &die); !status; status = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			check_variable(sample, &die, depth);
		else if (tag == DW_TAG_GNU_formal_parameter_pack ||
			 (tag == DW_TAG_lexical_block && (!has_ranges(&die) || dwarf_haspc(&die, sample->address) > 0)))
			check_scope(sample, &die, depth);
	}
}

static void check_address(Dwarf_Die *function, const struct function_record *record, Dwarf_Addr address, uint64_t key)
{
	static Dwarf_Die trail[1024];
	static Dwarf_Die chain[1024];
	struct sample sample = { address, key, .frame_count = 1 };
	auto_text text theirs = { 0 };
	auto_text text ours = { 0 };

	trail[0] = chain[0] = *function;
	find_chain(function, address, trail, 1, chain, &sample.frame_count);
	if (!variables_at(record, key, &sample.variables) || sample.variables.frame_count != sample.frame_count) {
		differ(key, "the depth of inlining", error_message(), "another");
		return;
	}
	spell_ours(&ours, sample.variables.frame_base);
	if (spell_attribute(&theirs, function, DW_AT_frame_base, address) &&
	    !equal(text_string(&ours), text_string(&theirs)))
		differ(key, "the frame's base", ours.items, theirs.items);
	sample.is_matched = must_allocate(sample.variables.list.count + 1, sizeof(bool));

	bool is_consistent = true;

	/* A call that reaches beyond its caller says nothing of the caller's variables there. */
	for (uint32_t depth = 0; depth < sample.frame_count; depth++)
		if (dwarf_haspc(&chain[depth], address) > 0)
			check_scope(&sample, &chain[depth], depth);
		else
			is_consistent = false;
	for (size_t i = 0; i < sample.variables.list.count && is_consistent; i++) {
		const struct variable *variable = &sample.variables.list.items[i];

		if (!sample.is_matched[i] && (variable->place.size || !variable->is_argument))
			differ(key, variable->name, "a variable", "none");
	}
	free(sample.is_matched);
	variables_deinit(&sample.variables);
}

static bool read_address(Dwarf_Die *die, unsigned name, Dwarf_Addr *address)
{
	Dwarf_Attribute attribute;

	return dwarf_attr(die, name, &attribute) && !dwarf_formaddr(&attribute, address);
}

/* A copy of a function has a suffix, and a constructor several symbols. */
static bool is_target(const struct described_call *call, Dwarf_Die *origin)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(origin, DW_AT_linkage_name, &attribute)
					 ?: dwarf_attr_integrate(origin, DW_AT_MIPS_linkage_name, &attribute))
			?: dwarf_diename(origin);
	struct name_search search;
	struct symbol_info symbol;
	Dwarf_Addr base, start, end;

	if (call->target_kind != TARGET_KEY)
		return call->target_kind == TARGET_UNKNOWN ||
		       (call->target_kind == TARGET_NAME && equal(call->target_name, name));
	if (dwarf_ranges(origin, 0, &base, &start, &end) > 0 && find_key(start, &start) && start == call->target_key)
		return true;
	for (name_search_begin(stored, name, &search); name_search_next(stored, &search, &symbol) == SYMQ_FOUND;)
		if (symbol.key == call->target_key)
			return true;
	return false;
}

static void check_arguments(Dwarf_Die *site, const struct described_call *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Block place;
	Dwarf_Die die;

	for (int status = dwarf_child(site, &die); !status; status = dwarf_siblingof(&die, &die)) {
		auto_text text theirs = { 0 };
		auto_text text ours = { 0 };

		if (dwarf_formblock(dwarf_attr(&die, DW_AT_location, &attribute), &place) ||
		    !spell_attribute(
			    &theirs, &die,
			    dwarf_hasattr(&die, DW_AT_call_value) ? DW_AT_call_value : DW_AT_GNU_call_site_value, 0))
			continue;
		spell_ours(&ours, call_argument(call, (struct expression){ place.data, place.length }));
		if (!equal(text_string(&ours), text_string(&theirs)) && (ours.count || !is_left_out(theirs.items)))
			differ(call->key, "an argument", ours.items, theirs.items);
		counts.arguments++;
	}
}

static void check_call(Dwarf_Die *site, const struct function_record *record)
{
	bool is_tail_call = dwarf_hasattr(site, DW_AT_call_tail_call) || dwarf_hasattr(site, DW_AT_GNU_tail_call);
	struct call_cursor cursor = calls_of(record);
	struct described_call call;
	Dwarf_Attribute attribute;
	Dwarf_Addr address;
	Dwarf_Die origin;
	uint64_t key;

	if (read_address(site, DW_AT_call_return_pc, &address) || read_address(site, DW_AT_low_pc, &address))
		address--;
	else if (!read_address(site, DW_AT_call_pc, &address))
		return;
	if (!find_key(address, &key))
		return;
	counts.calls++;
	while (next_call(&cursor, false, &call) == SYMQ_FOUND) {
		if (call.key != key || call.is_tail_call != is_tail_call)
			continue;
		if (call.target_kind != TARGET_COMPUTED &&
		    dwarf_formref_die(dwarf_attr(site, DW_AT_call_origin, &attribute)
					      ?: dwarf_attr(site, DW_AT_abstract_origin, &attribute),
				      &origin) &&
		    !is_target(&call, &origin))
			differ(key, "a call's target", "another", or_empty(dwarf_diename(&origin)));
		check_arguments(site, &call);
		return;
	}
	differ(key, "a call", "none", "one");
}

// NOLINTNEXTLINE(misc-no-recursion)
static void check_calls(Dwarf_Die *scope, const struct function_record *record)
{
	Dwarf_Die die;

	for (int status = dwarf_child(scope, &die); !status; status = dwarf_siblingof(&die, &die))
		if (dwarf_tag(&die) == DW_TAG_call_site || dwarf_tag(&die) == DW_TAG_GNU_call_site)
			check_call(&die, record);
		else if (dwarf_tag(&die) == DW_TAG_inlined_subroutine || dwarf_tag(&die) == DW_TAG_lexical_block)
			check_calls(&die, record);
}

static int compare_pointers(const void *a, const void *b)
{
	ORDER_BY((uintptr_t)a, (uintptr_t)b);
	return 0;
}

/* Several units may describe one function. The first counts. */
static bool is_new(Dwarf_Addr entry)
{
	static void *seen;
	void *item = (void *)(uintptr_t)entry; // NOLINT(performance-no-int-to-ptr)

	return !tfind(item, &seen, compare_pointers) && tsearch(item, &seen, compare_pointers);
}

static void check_function(Dwarf_Die *function)
{
	static unsigned long number;
	struct function_record record;
	struct symq_location location;
	Dwarf_Addr base, start, end;
	uint64_t key;

	/* GNU as gives a Thumb function odd bounds, and no variables. */
	if (!dwarf_lowpc(function, &start) && start % 2 && equal(architecture->name, "arm"))
		return;
	if (dwarf_ranges(function, 0, &base, &start, &end) <= 0 || start == end || !start || !find_key(start, &key) ||
	    lookup_key(stored, key, &location) == SYMQ_ABSENT || !is_new(start) || number++ % step)
		return;
	counts.functions++;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;)
		for (uint64_t offset = 0; offset < end - start; offset += (end - start) / SAMPLES_PER_RANGE + 1) {
			if (!find_key(start + offset, &key) ||
			    find_function_record(stored, key, &record) != SYMQ_FOUND) {
				differ(key, "a function", "none", or_empty(dwarf_diename(function)));
				return;
			}
			check_address(function, &record, start + offset, key);
		}
	check_calls(function, &record);
}

static void check_global(Dwarf_Die *die)
{
	global_list globals = { 0 };
	Dwarf_Attribute attribute;
	struct symq_location location;
	struct global by_key;
	auto_text text place = { 0 };
	uint64_t key;
	int length = 0;
	bool is_found = false;

	if (!dwarf_diename(die) || !dwarf_attr(die, DW_AT_location, &attribute) ||
	    !spell_attribute(&place, die, DW_AT_location, 0))
		return;
	sscanf(text_string(&place), "3(%" SCNx64 ",0) %n", &key, &length); // NOLINT(cert-err34-c)
	if (!length || place.items[length] || !key || lookup_key(stored, key, &location) != SYMQ_FOUND ||
	    (index_kind(stored) == KIND_KERNEL && location.flags & SYMQ_NO_ADDRESS))
		return;
	globals_named(stored, dwarf_diename(die), &globals);
	vector_each (global, &globals)
		is_found |= global->key == key;
	if (!is_found || global_before(stored, key, &by_key) != SYMQ_FOUND || by_key.key != key)
		differ(key, dwarf_diename(die), "no global", "one");
	counts.globals++;
	vector_free(&globals);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void check_children(Dwarf_Die *parent)
{
	static unsigned long number;
	Dwarf_Die die;

	for (int status = dwarf_child(parent, &die); !status; status = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			check_function(&die);
		if (dwarf_tag(&die) == DW_TAG_variable && dwarf_hasattr(&die, DW_AT_location) && number++ % step == 0)
			check_global(&die);
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			check_children(&die);
	}
}

int main(int argc, char **argv)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_build_id_find_debuginfo,
						  .section_address = dwfl_offline_section_address };
	Dwfl *session = dwfl_begin(&callbacks);
	Dwarf *dwarf = NULL;
	Dwarf_Die unit, split;
	uint8_t type;

	if (argc > 2 && (module = dwfl_report_offline(session, argv[1], argv[1], -1)) &&
	    !dwfl_report_end(session, NULL, NULL))
		dwarf = dwfl_module_getdwarf(module, &bias);
	if (!dwarf || !(stored = symq_index_open(argv[2]))) {
		fprintf(stderr, "usage: compare_variables FILE INDEX [STEP]: %s\n",
			dwarf ? error_message() : dwfl_errmsg(-1));
		return 2;
	}
	architecture = architecture_named(index_text(stored, OBJECT_ARCH));
	step = argc > 3 ? strtoul(argv[3], NULL, 10) : 1;
	for (Dwarf_CU *next = NULL; !dwarf_get_units(dwarf, next, &next, NULL, &type, &unit, &split);)
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			check_children(type == DW_UT_skeleton ? &split : &unit);
	printf("%lu functions, %lu variables, %lu with a place, %lu calls, %lu arguments, %lu globals: %lu differ\n",
	       counts.functions, counts.variables, counts.placed, counts.calls, counts.arguments, counts.globals,
	       counts.differences);
	dwfl_end(session);
	return counts.differences > 0;
}
