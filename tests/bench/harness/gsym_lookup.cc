// gsym_lookup GSYM ADDRESSES: times LLVM's GsymReader::lookup, walking every frame.
#include <llvm/DebugInfo/GSYM/GsymReader.h>

#include "tests/bench/harness/timing.h"

static size_t look_up(const llvm::gsym::GsymReader &reader, const uint64_t *addresses, size_t count)
{
	size_t frames = 0;

	for (size_t i = 0; i < count; i++) {
		auto result = reader.lookup(addresses[i]);

		if (!result) {
			llvm::consumeError(result.takeError());
			continue;
		}
		consume((uintptr_t)result->FuncName.data());
		for (const auto &frame : result->Locations)
			consume((uintptr_t)frame.Name.data() + (uintptr_t)frame.Base.data() + frame.Line);
		frames += result->Locations.size();
	}
	return frames;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: gsym_lookup GSYM ADDRESSES");

	size_t size;
	auto reader = llvm::gsym::GsymReader::openFile(argv[1]);
	const auto *addresses = static_cast<const uint64_t *>(map_whole_file(argv[2], &size));
	size_t half = size / sizeof(*addresses) / 2;

	if (!reader)
		errx(1, "%s: %s", argv[1], llvm::toString(reader.takeError()).c_str());
	look_up(*reader, addresses, half);

	double start = now();
	size_t frames = look_up(*reader, addresses + half, half);

	print_result(now() - start, frames, half);
}
