/* BTF has each type once already, so a type's number serves as its hash. */
#include "build-db/types/btf.h"

#include "build-db/types/graph.h"
#include "build-db/types/types.h"

/* Of type tags, typedefs and qualifiers on one another. */
#define MAX_CHAIN 32

enum btf_kind {
	BTF_INT = 1,
	BTF_POINTER,
	BTF_ARRAY,
	BTF_STRUCT,
	BTF_UNION,
	BTF_ENUM,
	BTF_FORWARD,
	BTF_TYPEDEF,
	BTF_VOLATILE,
	BTF_CONST,
	BTF_RESTRICT,
	BTF_FUNCTION,
	BTF_PROTOTYPE,
	BTF_VARIABLE,
	BTF_SECTION,
	BTF_FLOAT,
	BTF_DECLARATION_TAG,
	BTF_TYPE_TAG,
	BTF_ENUM64,
	BTF_KIND_COUNT
};

/* What a record becomes, and the bytes that follow it: once, and for each of its items. */
static const struct {
	uint8_t kind, once, each;
} shapes[BTF_KIND_COUNT] = {
	[BTF_INT] = { TYPE_UNSIGNED, 4 },    [BTF_POINTER] = { TYPE_POINTER },
	[BTF_ARRAY] = { TYPE_ARRAY, 12 },    [BTF_STRUCT] = { TYPE_STRUCT, 0, 12 },
	[BTF_UNION] = { TYPE_UNION, 0, 12 }, [BTF_ENUM] = { TYPE_ENUM, 0, 8 },
	[BTF_FORWARD] = { TYPE_STRUCT },     [BTF_TYPEDEF] = { TYPE_TYPEDEF },
	[BTF_VOLATILE] = { TYPE_VOLATILE },  [BTF_CONST] = { TYPE_CONST },
	[BTF_RESTRICT] = { TYPE_RESTRICT },  [BTF_PROTOTYPE] = { TYPE_FUNCTION, 0, 8 },
	[BTF_VARIABLE] = { TYPE_VOID, 4 },   [BTF_SECTION] = { TYPE_VOID, 0, 12 },
	[BTF_FLOAT] = { TYPE_FLOAT },        [BTF_DECLARATION_TAG] = { TYPE_VOID, 4 },
	[BTF_ENUM64] = { TYPE_ENUM, 0, 12 },
};

struct record {
	uint32_t name, size_or_type, item_count;
	enum btf_kind kind;
	bool flag;
	struct cursor rest;
};

/* A node whose references are still BTF's numbers. */
struct unlinked {
	uint32_t node;
	bool is_pointed_to;
};

struct btf_reader {
	struct cursor strings[2];      /* the base's, then its own */
	VECTOR(struct record) records; /* from number 1 */
	size_t base_count;
	unsigned pointer_size;
	struct type_graph *graph;
	VECTOR(struct unlinked) unlinked;
	member_list members;
	bool is_damaged;
};

static void btf_reader_deinit(struct btf_reader *reader)
{
	type_graph_destroy(reader->graph);
	vector_free(&reader->records);
	vector_free(&reader->unlinked);
	vector_free(&reader->members);
}

static uint32_t next_word(struct cursor *cursor)
{
	return (uint32_t)cursor_unsigned(cursor, 4);
}

static struct cursor next_section(struct cursor *header, struct cursor body)
{
	body = cursor_at(body, next_word(header));
	return cursor_part(&body, next_word(header));
}

static bool list_records(struct btf_reader *reader, struct cursor bytes, struct cursor *strings)
{
	bytes.is_big_endian = cursor_left(&bytes) && *bytes.next == BTF_MAGIC >> 8;

	struct cursor header = bytes;

	if (cursor_unsigned(&header, 2) != BTF_MAGIC || cursor_byte(&header) != 1)
		return fail("it is not BTF of version 1");
	cursor_byte(&header);

	struct cursor body = cursor_at(bytes, next_word(&header));
	struct cursor types = next_section(&header, body);

	*strings = next_section(&header, body);
	while (cursor_left(&types)) {
		struct record record = { .name = next_word(&types) };
		uint32_t info = next_word(&types);

		record.size_or_type = next_word(&types);
		record.kind = info >> 24 & 0x7f;
		record.item_count = info & 0xffffff;
		record.flag = info >> 31;
		if (!record.kind || record.kind >= BTF_KIND_COUNT)
			return fail("it has a type of the unknown kind %u", record.kind);
		record.rest = cursor_part(&types, shapes[record.kind].once +
							  (uint64_t)shapes[record.kind].each * record.item_count);
		vector_push(&reader->records, record);
	}
	return (!header.has_overrun && !types.has_overrun && !strings->has_overrun) || fail("it is cut short");
}

static const char *string_at(struct btf_reader *reader, uint32_t offset)
{
	size_t base_size = cursor_left(&reader->strings[0]);
	struct cursor place = offset < base_size ? cursor_at(reader->strings[0], offset)
						 : cursor_at(reader->strings[1], offset - base_size);
	const char *string = offset ? cursor_string(&place) : "";

	reader->is_damaged |= place.has_overrun;
	return *string ? string : NULL;
}

/* NULL for void. Changes `*number` to that of the record, past type tags such as `__user`. */
static const struct record *find_record(struct btf_reader *reader, uint32_t *number)
{
	for (unsigned step = 0; step < MAX_CHAIN && *number && *number <= reader->records.count; step++) {
		const struct record *record = &reader->records.items[*number - 1];

		if (record->kind != BTF_TYPE_TAG)
			return record;
		*number = record->size_or_type;
	}
	reader->is_damaged |= *number != 0;
	return NULL;
}

/* Before Linux 5.0, a bit field had an integer type of its own. */
static void find_bits_in_type(struct btf_reader *reader, struct type_member *member)
{
	uint32_t number = member->type;
	const struct record *record = find_record(reader, &number);

	for (unsigned step = 0; step < MAX_CHAIN && record && shapes[record->kind].kind >= TYPE_TYPEDEF; step++) {
		number = record->size_or_type;
		record = find_record(reader, &number);
	}
	if (!record || record->kind != BTF_INT)
		return;

	struct cursor rest = record->rest;
	uint32_t encoding = next_word(&rest);

	if ((encoding & 0xff) < 8ULL * record->size_or_type) {
		member->bit_size = encoding & 0xff;
		member->bit_offset += encoding >> 16 & 0xff;
	}
}

static struct type_member next_item(struct btf_reader *reader, const struct record *record, struct cursor *items)
{
	struct type_member member = { .name = string_at(reader, next_word(items)) };
	uint32_t word = next_word(items);

	if (record->kind == BTF_PROTOTYPE)
		return (struct type_member){ .type = word };
	if (shapes[record->kind].kind == TYPE_ENUM) {
		member.flags = MEMBER_HAS_VALUE;
		member.value = record->kind == BTF_ENUM64 ? (uint64_t)next_word(items) << 32 | word
			       : record->flag             ? sign_extend(word, 32)
							  : word;
		return member;
	}
	member.type = word;
	word = next_word(items);
	member.bit_offset = record->flag ? word & 0xffffff : word;
	member.bit_size = record->flag ? word >> 24 : 0;
	if (!record->flag)
		find_bits_in_type(reader, &member);
	member.flags = member.bit_size ? MEMBER_IS_BIT_FIELD : 0;
	return member;
}

static void describe_integer(uint32_t encoding, struct type_node *node)
{
	node->kind = encoding >> 26 & 1 ? TYPE_BOOLEAN : encoding >> 24 & 1 ? TYPE_SIGNED : TYPE_UNSIGNED;
	/* pahole does not set the flag for characters. */
	if (node->size == 1 && ends_with(or_empty(node->name), "char"))
		node->flags = TYPE_IS_CHARACTER;
}

static void describe(struct btf_reader *reader, const struct record *record, struct type_node *node)
{
	struct cursor rest = record->rest;

	if (node->kind < TYPE_POINTER)
		node->size = record->size_or_type;
	else
		node->target = record->size_or_type;
	if (record->kind == BTF_INT) {
		describe_integer(next_word(&rest), node);
	} else if (record->kind == BTF_POINTER) {
		node->size = reader->pointer_size;
	} else if (record->kind == BTF_ARRAY) {
		node->target = next_word(&rest);
		next_word(&rest);
		node->size = next_word(&rest);
	} else if (node->kind == TYPE_ENUM && record->flag) {
		node->flags |= TYPE_IS_SIGNED;
	}
	for (reader->members.count = 0; shapes[record->kind].each && cursor_left(&rest);)
		vector_push(&reader->members, next_item(reader, record, &rest));
	if (record->kind == BTF_PROTOTYPE && reader->members.count && !vector_last(&reader->members)->type) {
		node->flags |= TYPE_IS_VARIADIC;
		reader->members.count--;
	}
	node->member_count = (uint32_t)reader->members.count;
}

/* A module keeps those of its kernel's structures that its own hold, and only declares those that they point to. */
static uint32_t node_of(struct btf_reader *reader, uint32_t number, bool is_pointed_to)
{
	const struct record *record = find_record(reader, &number);

	if (!record)
		return VOID_TYPE;

	struct type_node node = { .kind = shapes[record->kind].kind ?: TYPE_UNKNOWN,
				  .name = string_at(reader, record->name) };
	bool is_tag = is_tag_kind(node.kind);

	is_pointed_to &=
		is_tag ? number <= reader->base_count && node.name : reader->base_count && node.kind > TYPE_ENUM;
	node.hash = 2ULL * number + is_pointed_to;

	uint32_t known = record_set_find(&reader->graph->hashes, &node.hash, sizeof(node.hash));

	if (known)
		return known;
	node.flags = is_tag && node.name ? TYPE_IS_TAGGED : 0;
	if (record->kind == BTF_FORWARD && record->flag)
		node.kind = TYPE_UNION;
	if (is_tag && (is_pointed_to || record->kind == BTF_FORWARD || (node.kind == TYPE_ENUM && !record->item_count)))
		node.flags |= TYPE_IS_INCOMPLETE;
	else if (node.kind != TYPE_UNKNOWN)
		describe(reader, record, &node);
	is_pointed_to |= node.kind == TYPE_POINTER || node.kind == TYPE_FUNCTION;
	vector_push(&reader->unlinked,
		    (struct unlinked){ add_type_node(reader->graph, node, reader->members.items), is_pointed_to });
	return vector_last(&reader->unlinked)->node;
}

static void link_nodes(struct btf_reader *reader)
{
	while (reader->unlinked.count) {
		struct unlinked next = reader->unlinked.items[--reader->unlinked.count];

		for (uint32_t which = 0; which <= type_node(reader->graph, next.node)->member_count; which++) {
			uint32_t node =
				node_of(reader, *type_reference(reader->graph, next.node, which), next.is_pointed_to);

			*type_reference(reader->graph, next.node, which) = node;
		}
	}
}

/* Each variable's type is a handle, until the types are stored. */
static void list_variables(struct btf_reader *reader, const struct record *section, struct type_uses *uses,
			   btf_variables *variables)
{
	for (struct cursor items = section->rest; cursor_left(&items);) {
		uint32_t number = next_word(&items);
		const struct record *record = find_record(reader, &number);
		struct btf_variable variable = { .section = string_at(reader, section->name),
						 .offset = next_word(&items) };

		variable.size = next_word(&items);
		if (!record || record->kind != BTF_VARIABLE || !variable.section ||
		    !(variable.name = string_at(reader, record->name)))
			continue;
		vector_push(&uses->by_handle, (struct type_use){ 1, node_of(reader, record->size_or_type, false) });
		variable.type = (uint32_t)uses->by_handle.count;
		vector_push(variables, variable);
	}
}

/* A kernel's BTF has as a rule only its per-CPU variables. These others have had one type in every version. */
static void list_known_variable(struct btf_reader *reader, uint32_t number, struct type_uses *uses,
				btf_variables *variables)
{
	static const char *const known[][2] = {
		{ "task_struct", "init_task" },     { "mm_struct", "init_mm" },         { "net", "init_net" },
		{ "uts_namespace", "init_uts_ns" }, { "pid_namespace", "init_pid_ns" }, { "u64", "jiffies_64" }
	};
	const char *name = or_empty(string_at(reader, reader->records.items[number - 1].name));

	array_each (row, known)
		if (equal(name, (*row)[0])) {
			vector_push(&uses->by_handle, (struct type_use){ 1, node_of(reader, number, false) });
			vector_push(variables,
				    (struct btf_variable){ (*row)[1], "", .type = (uint32_t)uses->by_handle.count });
		}
}

bool read_btf(struct cursor btf, struct cursor base, struct object *object, btf_variables *variables)
{
	CLEANUP(btf_reader_deinit)
	struct btf_reader reader = { .pointer_size = object->flags & OBJECT_IS_64_BIT ? 8 : 4,
				     .graph = type_graph_create(false) };

	if (cursor_left(&base) && !list_records(&reader, base, &reader.strings[0]))
		return fail_within("its kernel's BTF");
	reader.base_count = reader.records.count;
	if (!list_records(&reader, btf, &reader.strings[1]))
		return fail_within("its BTF");

	struct type_context *context = type_context(reader.graph, add_type_context(reader.graph, 0));
	struct unit_types types = { add_type_uses(reader.graph) };
	size_t first_variable = variables ? variables->count : 0;

	for (size_t number = reader.base_count + 1; number <= reader.records.count; number++) {
		const struct record *record = &reader.records.items[number - 1];

		if (variables && (record->kind == BTF_STRUCT || record->kind == BTF_TYPEDEF))
			list_known_variable(&reader, (uint32_t)number, types.uses, variables);
		if (record->kind == BTF_SECTION && variables)
			list_variables(&reader, record, types.uses, variables);
		else if (shapes[record->kind].kind && (record->name || shapes[record->kind].kind == TYPE_ENUM))
			vector_push(&context->nodes, node_of(&reader, (uint32_t)number, false));
	}
	link_nodes(&reader);
	if (reader.is_damaged) {
		if (variables)
			variables->count = first_variable;
		return fail("its BTF refers to types or names that it lacks");
	}
	store_types(reader.graph, object);
	for (size_t i = first_variable; variables && i < variables->count; i++)
		variables->items[i].type = stored_type(&types, variables->items[i].type);
	return true;
}
