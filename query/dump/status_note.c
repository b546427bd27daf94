#include "query/dump/status_note.h"

#include "query/lib/saved_registers.h"

bool parse_status_note(const struct architecture *architecture, struct cursor content, struct status_note *note)
{
	unsigned word = architecture->address_size;

	cursor_bytes(&content, 12); /* pr_info */
	note->signal = (int)cursor_unsigned(&content, 2);
	cursor_bytes(&content, 2 + 2 * word); /* the pending and the held signals */
	note->id = (uint32_t)cursor_unsigned(&content, 4);
	cursor_bytes(&content, 12 + 8 * word); /* three more IDs and four times */
	return load_thread_registers(architecture, content, &note->registers);
}
