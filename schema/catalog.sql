-- The catalog, format 2. The views are public and documented in docs/catalog.md; the tables are private.
-- Comments stand between statements, because every reader parses what is inside them.
PRAGMA application_id = 1398361425;
PRAGMA user_version = 2;

-- `file` is the index, under objects/, and `stamp` changes when that file is touched.
-- `low` and `high` bound the link addresses, less 2^63 so that they compare as signed numbers.
-- `hex_name_length` is that of the longest symbol that could be read as a number.
CREATE TABLE object(id TEXT PRIMARY KEY, file TEXT, name TEXT, kind TEXT, arch TEXT, release TEXT, version TEXT,
	flags INT, low INT, high INT, hex_name_length INT, note TEXT, symbols INT, bytes INT, stamp INT, last_seen INT
) WITHOUT ROWID;
CREATE INDEX object_by_release ON object(kind, release);
CREATE INDEX object_by_end ON object(high, low) WHERE high NOT NULL;
CREATE INDEX object_by_hex_name ON object(hex_name_length) WHERE hex_name_length > 0;

CREATE TABLE name(name TEXT, is_package INT, object TEXT, PRIMARY KEY(name, is_package, object)) WITHOUT ROWID;

-- A module is `proven` to be a kernel's by its package version or its tree. Otherwise only the release links them.
CREATE TABLE member(kernel TEXT, module TEXT, proven INT, PRIMARY KEY(kernel, module)) WITHOUT ROWID;
CREATE INDEX member_by_module ON member(module);

-- A file that `symdb add` was given or came upon. With `retry`, it is read again even if unchanged;
-- with 2 there, only by a run that is not lean.
-- `stamp` is of its inode, size and mtime. `ctime` is in nanoseconds, and `digest` is of a package's content.
CREATE TABLE input(path TEXT PRIMARY KEY, stamp INT, revision INT, retry INT, skipped INT, is_package INT,
	build_id TEXT, debuglink TEXT, debug_stamp INT, last_seen INT, ctime INT, digest INT
) WITHOUT ROWID;

-- `member` is empty for a file that is no package. A source stops being `current` when its input changes.
-- `tree` is the folder that a kernel's modules are expected under.
CREATE TABLE source(path TEXT, member TEXT, object TEXT, package TEXT, version TEXT, package_arch TEXT,
	debug_file TEXT, size INT, mtime INT, revision INT, tree TEXT, is_local INT, current INT, run INT, last_seen INT,
	PRIMARY KEY(path, member, object)
) WITHOUT ROWID;
CREATE INDEX source_by_object ON source(object);

-- Which inputs hold each dwz file.
CREATE TABLE dwz(build_id TEXT, path TEXT, PRIMARY KEY(build_id, path)) WITHOUT ROWID;
CREATE INDEX dwz_by_path ON dwz(path);

-- A path that ends with a slash is a folder that has lost all its inputs.
CREATE TABLE failure(path TEXT, member TEXT, reason TEXT, time INT, PRIMARY KEY(path, member)) WITHOUT ROWID;

-- One for each `symdb add`. `finished` is null until it has come to its end.
CREATE TABLE run(number INTEGER PRIMARY KEY, started INT, finished INT, added INT, updated INT, unchanged INT,
	skipped INT, failed INT);

-- Only this view takes `flags` apart. The bits are those of the index: see schema/index.h.
CREATE VIEW objects AS SELECT id, iif(flags & 1, id, NULL) build_id, name, kind, arch, release, version,
	flags & 4 > 0 has_lines, flags & 16 > 0 names_only, note, symbols, 'objects/' || file index_file,
	bytes index_bytes, last_seen FROM object;
CREATE VIEW object_names AS SELECT object id, name, is_package FROM name;
CREATE VIEW sources AS SELECT object id, path, nullif(member, '') member, package, version, package_arch,
	debug_file, size, mtime, revision, current is_current, last_seen FROM source;
CREATE VIEW kernels AS SELECT id, release, arch, version, (SELECT count(*) FROM member WHERE kernel = id) modules
	FROM object WHERE kind = 'kernel';
CREATE VIEW kernel_modules AS SELECT kernel kernel_id, module module_id, name, proven is_proven
	FROM member JOIN object ON id = module;
CREATE VIEW failures AS SELECT path, nullif(member, '') member, reason, time FROM failure;
CREATE VIEW runs AS SELECT * FROM run;
