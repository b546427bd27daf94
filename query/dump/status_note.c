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
	note->thread_pointer = 0;
	note->has_resume_flag = false;
	if (architecture->id == ARCH_X86_64) {
		struct cursor words = content;

		cursor_bytes(&words, 18 * 8ULL);
		note->has_resume_flag = cursor_unsigned(&words, 8) & X86_RESUME_FLAG;
		cursor_bytes(&words, 2 * 8ULL);
		note->thread_pointer = cursor_unsigned(&words, 8);
	}
	return load_thread_registers(architecture, content, &note->registers);
}
