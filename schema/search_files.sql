-- What the catalog knows of the files under search/. A writer adds this to a catalog that lacks it.

-- The parts of the filter of names, and the objects that it does not cover yet.
CREATE TABLE filter(file INT PRIMARY KEY, objects INT, id_words INT, entries INT, bucket_bits INT, revision INT
) WITHOUT ROWID;
CREATE TABLE unfiltered(id TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO unfiltered SELECT id FROM object;

-- The file of all objects' lowest and highest link addresses. It has no row while it is out of date.
CREATE TABLE spans(file INT, objects INT);

-- These are triggers so that they also hold for an older symdb, which knows nothing of search/.
CREATE TRIGGER added BEFORE INSERT ON object WHEN new.file IS NOT (SELECT file FROM object WHERE id = new.id)
BEGIN REPLACE INTO unfiltered VALUES (new.id); DELETE FROM spans; END;
CREATE TRIGGER removed AFTER DELETE ON object BEGIN DELETE FROM spans; END;
