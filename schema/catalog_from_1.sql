-- Makes a catalog of format 1, as versions 1.0 and 1.1 wrote it, one of format 2. Only a writer's copy is changed.
DROP TRIGGER IF EXISTS older_writer_rewrites;
DROP TRIGGER IF EXISTS older_writer_copies;
ALTER TABLE input ADD COLUMN ctime INT;
ALTER TABLE input ADD COLUMN digest INT;
-- Format 1 ordered versions as text.
UPDATE object SET version = (SELECT max(version COLLATE package_version) FROM source WHERE object = id)
	WHERE id IN (SELECT object FROM source WHERE version NOT NULL);
PRAGMA user_version = 2;
