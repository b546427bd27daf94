/* The symbols by which a log or a kallsyms copy is placed. */
#include "../../../fixtures/rules/macros.inc"

	.text
	symbol 0x000, _text,            notype,   globl, 0
	symbol 0x000, _stext,           notype,   globl, 0
	symbol 0x000, entry_SYSCALL_64, function, globl, 0x40
	symbol 0x040, vfs_write,        function, globl, 0x80
	symbol 0x0c0, ksys_write,       function, globl, 0x30
	symbol 0x100, _etext,           notype,   globl, 0
	.org 0x110
