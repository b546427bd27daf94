/* What a log says of files, apart from its frames: their build IDs and packages, and where their code lay. */
#pragma once

#include "query/parse/dialects.h"

struct file_claim {
	char *name, *build_id, *version;
};

struct mapping_claim {
	enum location_kind kind; /* of a location that counts from its start */
	char *path;
	uint64_t start, end, file_offset;
	uint64_t crash; /* the one that was open */
	bool has_file_offset;
};

struct file_claims {
	VECTOR(struct file_claim) files;
	VECTOR(struct mapping_claim) mappings;
};

void file_claims_deinit(struct file_claims *claims);

/* systemd-coredump lists its process's files before the frames. */
void claim_file(struct file_claims *claims, const struct match *match);
void forget_files(struct file_claims *claims);
void apply_file_claims(const struct file_claims *claims, struct location *location);

/* Mappings are listed before the frames or after them. */
void claim_mapping(struct file_claims *claims, const struct dialect *dialect, const struct match *match,
		   uint64_t crash);
void apply_mapping_claims(const struct file_claims *claims, struct location *location);
