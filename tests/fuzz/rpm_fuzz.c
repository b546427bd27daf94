/* An RPM's headers, and a payload that depends on them. A file gives no more bytes than the header promises. */
#include <fcntl.h>

#include "build-db/walk/rpm.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_close int descriptor = open(as_file(data, size), O_RDONLY | O_CLOEXEC);
	CLEANUP(rpm_header_deinit) struct rpm_header header = { 0 };
	CLEANUP(rpm_payload_deinit) struct rpm_payload payload = { 0 };
	struct package_info package;
	struct file_stream input;
	const struct rpm_file *file;

	file_stream_init(&input, descriptor);
	if (!read_rpm_header(&input.stream, &header, &package) || !rpm_payload_init(&payload, &header, &input.stream))
		return 0;
	while (rpm_next_file(&payload, &file) && file) {
		must_hold(file->first_link < payload.files.count &&
			  strlen(file->folder) + strlen(file->name) < 2 * size);
		must_hold(!stream_peek(&payload.content) || payload.content.head_size <= file->size);
	}
	return 0;
}
