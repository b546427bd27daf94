/*
 * Each file is read in a process of its own, so that one that crashes or hangs a library, or exhausts memory,
 * costs only itself. The parent and a child talk in messages: a type and some strings.
 */
#pragma once

#include <sys/types.h>

#include "common/text.h"

enum message_type {
	/* From a job that unpacks. */
	MESSAGE_MEMBER,    /* name, number, spool, size, package, version, arch; answered when there is room */
	MESSAGE_HARD_LINK, /* name, other name */
	MESSAGE_PROGRESS,  /* position in the package */
	MESSAGE_DIGEST,    /* of the package */
	/* From a job that indexes. */
	MESSAGE_STRIPPED,  /* build ID, debuglink, stamp of its debug files */
	MESSAGE_LACKS_DWZ, /* build ID */
	MESSAGE_CLAIM,     /* id; answered with its index's name and an enum earlier_reading, once it is free */
	MESSAGE_DAMAGED,   /* nothing: the claimed object's old index is of no use */
	MESSAGE_INDEXED,   /* index's name, debug file */
	MESSAGE_KEPT,      /* nothing: the old index has more, and stays */
	/* From either. */
	MESSAGE_DWZ,     /* build ID */
	MESSAGE_SKIPPED, /* count */
	MESSAGE_FAILED,  /* member, reason, "retry" or nothing */
	MESSAGE_ANSWER,
};

#define MAX_MESSAGE_FIELDS 7
#define MAX_MESSAGE_SIZE (32U << 10)

struct message {
	enum message_type type;
	const char *fields[MAX_MESSAGE_FIELDS]; /* empty beyond those sent */
	char bytes[MAX_MESSAGE_SIZE];
};

void send_fields(int channel, enum message_type type, const char *const *fields, size_t count);
#define send_message(channel, type, ...)                                                                               \
	send_fields(channel, type, (const char *const[]){ __VA_ARGS__ },                                               \
		    ARRAY_COUNT(((const char *const[]){ __VA_ARGS__ })))
/* False once the other side is gone. */
bool receive_message(int channel, struct message *message);
/* Sends the current error. One that a system call gave is worth another try. */
void send_failure(int channel, const char *member, bool retry);

/* A number as a field. */
struct digits {
	char text[24];
};
struct digits digits_of(uint64_t number);

struct process {
	pid_t pid;
	int channel;
};

/* Returns twice, as fork() does: in the child, `pid` is 0. */
bool process_start(struct process *process);
void process_exit(void) __attribute__((noreturn));
/* Waits for its end. False if that was not by process_exit(). */
bool process_finish(struct process *process);
void process_kill(struct process *process);
