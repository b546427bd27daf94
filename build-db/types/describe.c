#include "build-db/types/describe.h"

/* Of Rust's variants in one another. */
#define MAX_VARIANT_DEPTH 8

static enum type_kind kind_of_tag(unsigned tag)
{
	static const uint8_t kinds[] = {
		[DW_TAG_structure_type] = TYPE_STRUCT,
		[DW_TAG_class_type] = TYPE_STRUCT,
		[DW_TAG_union_type] = TYPE_UNION,
		[DW_TAG_enumeration_type] = TYPE_ENUM,
		[DW_TAG_pointer_type] = TYPE_POINTER,
		[DW_TAG_reference_type] = TYPE_REFERENCE,
		[DW_TAG_rvalue_reference_type] = TYPE_RVALUE_REFERENCE,
		[DW_TAG_ptr_to_member_type] = TYPE_MEMBER_POINTER,
		[DW_TAG_array_type] = TYPE_ARRAY,
		[DW_TAG_subroutine_type] = TYPE_FUNCTION,
		[DW_TAG_typedef] = TYPE_TYPEDEF,
		[DW_TAG_template_alias] = TYPE_TYPEDEF,
		[DW_TAG_const_type] = TYPE_CONST,
		[DW_TAG_volatile_type] = TYPE_VOLATILE,
		[DW_TAG_restrict_type] = TYPE_RESTRICT,
		[DW_TAG_atomic_type] = TYPE_ATOMIC,
	};

	return tag < ARRAY_COUNT(kinds) && kinds[tag] ? kinds[tag] : TYPE_UNKNOWN;
}

static enum type_kind kind_of_encoding(uint64_t encoding)
{
	static const uint8_t kinds[] = {
		[DW_ATE_boolean] = TYPE_BOOLEAN,   [DW_ATE_complex_float] = TYPE_COMPLEX,  [DW_ATE_float] = TYPE_FLOAT,
		[DW_ATE_signed] = TYPE_SIGNED,     [DW_ATE_signed_char] = TYPE_SIGNED,     [DW_ATE_UTF] = TYPE_UNSIGNED,
		[DW_ATE_unsigned] = TYPE_UNSIGNED, [DW_ATE_unsigned_char] = TYPE_UNSIGNED,
	};

	return encoding < ARRAY_COUNT(kinds) && kinds[encoding] ? kinds[encoding] : TYPE_UNKNOWN;
}

static void describe_base_type(const struct dwarf_entry *entry, struct type_node *node)
{
	uint64_t encoding = constant_or(entry, AT_ENCODING, 0);

	node->kind = (uint8_t)kind_of_encoding(encoding);
	if (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_UTF)
		node->flags |= TYPE_IS_CHARACTER;
}

/* gcc does not give the size of a pointer to a member. One to a member function is two words. */
static void describe_member_pointer(struct describer *describer, struct die_unit *unit, const struct dwarf_entry *entry,
				    struct description *description)
{
	struct dwarf_entry target;
	struct cursor children;
	bool is_method = description->target.unit && read_die(description->target, &target, &children) &&
			 target.abbreviation->tag == DW_TAG_subroutine_type;

	description->node.size = (is_method ? 2ULL : 1ULL) * unit->unit->header.sizes.address;
	description->node.member_count = 1;
	vector_push(&describer->stack,
		    (struct described_member){ .type = follow(&describer->finder, unit, entry, AT_CONTAINING_TYPE) });
}

static void describe_tag(struct die_reference die, const struct dwarf_entry *entry, struct description *description)
{
	struct type_node *node = &description->node;

	if (entry->abbreviation->tag == DW_TAG_class_type)
		node->flags |= TYPE_IS_CLASS;
	if (entry_flag(entry, AT_DECLARATION) || !has_constant(entry, AT_BYTE_SIZE)) {
		node->flags |= TYPE_IS_INCOMPLETE;
	} else if (node->name && !die_of(die)->is_listed) {
		node->flags |= TYPE_IS_LOCAL;
		description->distinction = mix_hash(mix_hash(0, node->size), constant_or(entry, AT_DECL_LINE, 0));
	} else if (die.unit->is_rust) {
		/* Two versions of a crate share their names. */
		description->distinction = node->size;
	}
}

void describe_type(struct describer *describer, struct die_reference die, struct description *description,
		   struct cursor *children)
{
	struct type_node *node = &description->node;
	struct dwarf_entry entry;

	*description = (struct description){ .node.kind = TYPE_UNKNOWN,
					     .node.first_member = (uint32_t)describer->stack.count };
	if (!read_die(die, &entry, children)) {
		describer->finder.has_met_damage = true;
		return;
	}
	unsigned tag = entry.abbreviation->tag;

	description->is_alias = entry_has(&entry, AT_SIGNATURE);
	description->target =
		follow(&describer->finder, die.unit, &entry, description->is_alias ? AT_SIGNATURE : AT_TYPE);
	node->kind = tag == DW_TAG_array_type && die.unit->has_other_arrays ? TYPE_UNKNOWN : (uint8_t)kind_of_tag(tag);
	node->name = entry_string(die.unit->unit, &entry, AT_NAME);
	node->size = constant_or(&entry, AT_BYTE_SIZE, 0);
	if (tag == DW_TAG_base_type) {
		describe_base_type(&entry, node);
	} else if (is_tag_kind(node->kind)) {
		/* The declaration has its name. */
		if (!node->name && entry_has(&entry, AT_SPECIFICATION))
			node->name = "";
		describe_tag(die, &entry, description);
	} else if (node->kind == TYPE_MEMBER_POINTER) {
		describe_member_pointer(describer, die.unit, &entry, description);
	} else if (node->kind > TYPE_MEMBER_POINTER) {
		node->size = 0;
	} else if (node->kind >= TYPE_POINTER || tag == DW_TAG_unspecified_type) {
		node->size = node->size ?: die.unit->unit->header.sizes.address;
		/* In C++ that is the type of `nullptr`. An assembler gives it to functions, without a name. */
		node->kind = node->kind == TYPE_UNKNOWN && node->name ? TYPE_POINTER : node->kind;
	}
}

/* Before DWARF 3, an offset was an expression that adds it to the structure's address. */
static bool read_offset(const struct dwarf_unit *unit, const struct dwarf_entry *entry, uint64_t *offset)
{
	*offset = constant_or(entry, AT_MEMBER_OFFSET, 0);
	if (has_constant(entry, AT_MEMBER_OFFSET) || !entry_has(entry, AT_MEMBER_OFFSET))
		return true;
	if (!is_block(&entry->values[AT_MEMBER_OFFSET]))
		return false;

	struct cursor expression = block_of(unit, &entry->values[AT_MEMBER_OFFSET]);

	if (cursor_byte(&expression) != DW_OP_plus_uconst)
		return false;
	*offset = cursor_uleb128(&expression);
	return !cursor_left(&expression);
}

static void place_member(const struct dwarf_unit *unit, const struct dwarf_entry *entry, struct type_member *member)
{
	uint64_t offset;

	if (!read_offset(unit, entry, &offset) || entry_flag(entry, AT_VIRTUALITY)) {
		member->flags |= MEMBER_HAS_NO_OFFSET;
		return;
	}
	member->bit_offset = 8 * offset + constant_or(entry, AT_DATA_BIT_OFFSET, 0);
	if (!has_constant(entry, AT_BIT_SIZE))
		return;
	member->flags |= MEMBER_IS_BIT_FIELD;
	member->bit_size = (uint32_t)entry->values[AT_BIT_SIZE].number;
	/* The older form counts from the highest bit of the word at that offset. */
	if (has_constant(entry, AT_BIT_OFFSET))
		member->bit_offset += unit->children.is_big_endian
					      ? entry->values[AT_BIT_OFFSET].number
					      : 8 * constant_or(entry, AT_BYTE_SIZE, 0) -
							entry->values[AT_BIT_OFFSET].number - member->bit_size;
}

/* Of a value of 128 bits, the lower half is kept. */
static uint64_t value_of(const struct dwarf_unit *unit, const struct dwarf_entry *entry, enum attribute attribute)
{
	if (!entry_has(entry, attribute) || !is_block(&entry->values[attribute]))
		return constant_or(entry, attribute, 0);

	struct cursor bytes = block_of(unit, &entry->values[attribute]);

	if (bytes.is_big_endian && cursor_left(&bytes) > 8)
		cursor_bytes(&bytes, cursor_left(&bytes) - 8);
	return cursor_unsigned(&bytes, (unsigned)min_u64(cursor_left(&bytes), 8));
}

static void measure_dimension(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
			      struct type_member *dimension)
{
	if (has_constant(entry, AT_ELEMENT_COUNT))
		dimension->value = entry->values[AT_ELEMENT_COUNT].number;
	else if (has_constant(entry, AT_UPPER_BOUND))
		dimension->value = entry->values[AT_UPPER_BOUND].number + 1 - constant_or(entry, AT_LOWER_BOUND, 0);
	else
		return;
	/* g++ gives an empty array the upper bound -1, as wide as an address. */
	if (dimension->value == 1ULL << 32 && unit->header.sizes.address == 4)
		dimension->value = 0;
	/* A count of -1 is unknown. */
	if (dimension->value != UINT64_MAX)
		dimension->flags = MEMBER_HAS_VALUE;
}

static bool is_part(unsigned tag, enum type_kind kind)
{
	switch (tag) {
	case DW_TAG_member:
	case DW_TAG_inheritance:
	case DW_TAG_variant_part:
	case DW_TAG_variant:
		return kind == TYPE_STRUCT || kind == TYPE_UNION;
	case DW_TAG_enumerator:
		return kind == TYPE_ENUM;
	case DW_TAG_subrange_type:
		return kind == TYPE_ARRAY;
	case DW_TAG_formal_parameter:
	case DW_TAG_unspecified_parameters:
		return kind == TYPE_FUNCTION;
	default:
		return false;
	}
}

/* `member` has what a Rust variant around it says. */
static ALWAYS_INLINE void add_member(struct describer *describer, struct die_unit *unit,
				     const struct dwarf_entry *entry, struct type_member member, struct type_node *node)
{
	unsigned tag = entry->abbreviation->tag;
	struct die_reference type = { 0 };

	if (tag == DW_TAG_subrange_type) {
		measure_dimension(unit->unit, entry, &member);
	} else if (tag == DW_TAG_enumerator) {
		member.name = entry_string(unit->unit, entry, AT_NAME);
		member.flags = MEMBER_HAS_VALUE;
		member.value = value_of(unit->unit, entry, AT_CONST_VALUE);
		if ((int64_t)member.value < 0 && (entry->values[AT_CONST_VALUE].form == DW_FORM_sdata ||
						  entry->values[AT_CONST_VALUE].form == DW_FORM_implicit_const))
			node->flags |= TYPE_IS_SIGNED;
	} else if (tag == DW_TAG_formal_parameter) {
		type = follow(&describer->finder, unit, entry, AT_TYPE);
	} else if (entry_flag(entry, AT_DECLARATION) || entry_flag(entry, AT_EXTERNAL)) {
		return; /* a static member */
	} else {
		member.name = entry_string(unit->unit, entry, AT_NAME);
		member.flags |= tag == DW_TAG_inheritance ? MEMBER_IS_BASE : 0;
		place_member(unit->unit, entry, &member);
		type = follow(&describer->finder, unit, entry, AT_TYPE);
	}
	vector_reserve(&describer->stack, 1);
	describer->stack.items[describer->stack.count].member = member;
	describer->stack.items[describer->stack.count++].type = type;
	node->member_count++;
}

/* What the members inside a variant, or a variant part, have in common. */
static struct type_member variant_role(const struct dwarf_unit *unit, const struct dwarf_entry *entry)
{
	if (entry->abbreviation->tag == DW_TAG_variant_part)
		return (struct type_member){ .flags = MEMBER_IS_DISCRIMINANT };
	return (struct type_member){
		.flags = MEMBER_IS_VARIANT | (entry_has(entry, AT_DISCRIMINANT_VALUE) ? MEMBER_HAS_VALUE : 0),
		.value = value_of(unit, entry, AT_DISCRIMINANT_VALUE),
	};
}

void describe_members(struct describer *describer, struct die_reference die, struct cursor children,
		      struct description *description)
{
	const struct dwarf_unit *unit = die.unit->unit;
	struct type_node *node = &description->node;
	struct type_member roles[MAX_VARIANT_DEPTH];
	struct dwarf_entry entry;
	size_t depth = 0;

	if (node->kind == TYPE_UNKNOWN || node->flags & TYPE_IS_INCOMPLETE)
		return;
	roles[0] = (struct type_member){ 0 };
	for (const struct abbreviation *abbreviation; (abbreviation = next_abbreviation(unit, &children)) || depth;) {
		if (!abbreviation) {
			depth--;
			continue;
		}
		unsigned tag = abbreviation->tag;
		bool is_variant = tag == DW_TAG_variant_part || tag == DW_TAG_variant;

		if (!is_part(tag, node->kind) || (is_variant && depth + 1 == MAX_VARIANT_DEPTH)) {
			skip_entry(unit, abbreviation, &children);
			continue;
		}
		const uint8_t *start = children.next;

		read_attributes(unit, abbreviation, &children, &entry);
		if (tag == DW_TAG_unspecified_parameters)
			node->flags |= TYPE_IS_VARIADIC;
		else if (!is_variant)
			add_member(describer, die.unit, &entry, roles[depth], node);
		if (unlikely(abbreviation->has_children) && is_variant) {
			roles[++depth] = variant_role(unit, &entry);
		} else if (unlikely(abbreviation->has_children)) {
			children.next = start;
			skip_entry(unit, abbreviation, &children);
		}
	}
	if (children.has_overrun) {
		describer->finder.has_met_damage = true;
		*node = (struct type_node){ .kind = TYPE_UNKNOWN, .first_member = node->first_member };
	}
}
