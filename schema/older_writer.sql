-- Version 1.0 drops the chunks that it does not know when it rewrites an index. The object's inputs are then marked
-- as read by that version, so that a later one reads them again. A writer adds this to a catalog that lacks it.

-- A later version sets `file` to null before it replaces the row, and this does not fire.
CREATE TRIGGER rewritten BEFORE INSERT ON object WHEN new.file != (SELECT file FROM object WHERE id = new.id)
BEGIN UPDATE input SET revision = 1 WHERE path IN (SELECT path FROM source WHERE object = new.id AND current); END;

-- Version 1.0 made this catalog, and may have joined a later version's index with another when it merged.
UPDATE input SET revision = 1 WHERE revision > 1 AND path IN
	(SELECT path FROM source WHERE current AND object IN (SELECT object FROM source GROUP BY 1 HAVING count(*) > 1));
