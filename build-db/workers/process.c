#include "build-db/workers/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/error.h"

#define EXIT_OUT_OF_MEMORY 3
#define MAX_FIELD_SIZE (MAX_MESSAGE_SIZE / 4)

void send_fields(int channel, enum message_type type, const char *const *fields, size_t count)
{
	auto_text text bytes = { 0 };

	put_char(&bytes, (char)type);
	for (size_t i = 0; i < count; i++) {
		put_bytes(&bytes, or_empty(fields[i]), min_u64(strlen(or_empty(fields[i])), MAX_FIELD_SIZE));
		put_char(&bytes, 0);
	}
	TEMP_FAILURE_RETRY(send(channel, bytes.items, bytes.count, MSG_NOSIGNAL));
}

bool receive_message(int channel, struct message *message)
{
	ssize_t size = TEMP_FAILURE_RETRY(recv(channel, message->bytes, sizeof(message->bytes) - 1, 0));
	size_t offset = 1;

	if (size <= 0)
		return false;
	message->bytes[size] = 0;
	message->type = (enum message_type)message->bytes[0];
	array_each (field, message->fields) {
		*field = message->bytes + min_u64(offset, (size_t)size);
		offset += strlen(*field) + 1;
	}
	return true;
}

void send_failure(int channel, const char *member, bool retry)
{
	send_message(channel, MESSAGE_FAILED, member, error_message(), retry || error_number() ? "retry" : "");
}

struct digits digits_of(uint64_t number)
{
	struct digits digits;

	snprintf(digits.text, sizeof(digits.text), "%" PRIu64, number);
	return digits;
}

/* It dies with its parent, leaves no core file, and is the first that the kernel kills for memory. */
static void become_worker(pid_t parent)
{
	auto_close int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	if (score >= 0)
		write_fully(score, "1000", 4);
	out_of_memory_status = EXIT_OUT_OF_MEMORY;
}

bool process_start(struct process *process)
{
	pid_t parent = getpid();
	int channels[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channels) != 0)
		return fail_errno("cannot start a process");
	process->pid = fork();
	if (process->pid < 0) {
		error_set(errno, "cannot start a process");
		close(channels[0]);
		close(channels[1]);
		return false;
	}
	process->channel = channels[process->pid == 0];
	close(channels[process->pid != 0]);
	if (!process->pid)
		become_worker(parent);
	return true;
}

void process_exit(void)
{
	_exit(EXIT_SUCCESS);
}

bool process_finish(struct process *process)
{
	int status;

	close(process->channel);
	if (TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0)) < 0)
		return fail_errno("cannot wait for the process that read it");
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY)
		return fail("reading it exhausted memory; --force tries again");
	if (WIFEXITED(status))
		return WEXITSTATUS(status) == EXIT_SUCCESS ||
		       fail("a library gave up on it, perhaps for lack of memory; --force tries again");
	if (WTERMSIG(status) == SIGALRM)
		return fail(
			"reading it took longer than the time limit; --force with a higher --time-limit tries again");
	if (WTERMSIG(status) == SIGKILL)
		return fail("the process that read it was killed, probably for exhausting memory; --force tries again");
	return fail("it crashed the process that read it (%s); --force tries again", strsignal(WTERMSIG(status)));
}

void process_kill(struct process *process)
{
	kill(process->pid, SIGKILL);
	process_finish(process);
}
