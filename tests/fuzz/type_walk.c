#include "tests/fuzz/type_walk.h"

#include "build-db/normalize/normalize.h"
#include "build-db/write/write.h"
#include "query/output/layout.h"
#include "tests/fuzz/harness.h"

#define SAMPLED_TYPES 40

static void ask_about(const struct type *type)
{
	auto_named_members named_members members = { 0 };
	struct output output = { 0 };
	struct member member;
	struct type other = *type;
	uint64_t value;

	put_text_type_heading(&output, type);
	put_text_layout(&output, type);
	put_json_layout(&output.buffer, type);
	name_members(type, NULL, type->size / 2, &members);
	member_at(type, type->number, 4, &output.buffer, &(struct member_at){ 0 });
	find_member(type, "grid.x", &member, &other);
	find_type(type->index, or_empty(type->name), &other);
	if (type->number == 1) {
		find_type(type->index, "shop::Row<short const, 3u>", &other);
		find_enumerator(type->index, "RED", &other, &value);
	}
	text_free(&output.buffer);
}

void ask_about_types(struct object *object)
{
	auto_text text bytes = { 0 };
	struct type type;

	object->strings[OBJECT_ID] = object->strings[OBJECT_NAME] = object_string(object, "0123");
	object->strings[OBJECT_ARCH] = object_string(object, "x86_64");
	normalize(object);
	must_hold(encode_index(object, &bytes));

	auto_index struct symq_index *index = symq_index_open(as_file(bytes.items, bytes.count));

	must_hold(index);
	for (uint32_t number = 1; number <= SAMPLED_TYPES && type_by_number(index, number, &type); number++)
		ask_about(&type);
}
