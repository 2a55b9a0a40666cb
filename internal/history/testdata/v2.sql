PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE sessions (
	id      INTEGER PRIMARY KEY,
	uuid    TEXT NOT NULL, -- Pi's id
	dir     TEXT NOT NULL,
	project TEXT NOT NULL, -- the repository that dir was in when it was first seen
	name    TEXT NOT NULL,
	began   INTEGER NOT NULL,
	handle  TEXT NOT NULL, -- these three are those of family.Candidate
	folder  TEXT NOT NULL,
	origin  TEXT NOT NULL,
	UNIQUE (uuid, dir)
);
INSERT INTO sessions VALUES(1,'live','/home/me/shop','/home/me/shop','',1793491200000,'me/elsewhere/s','','');
INSERT INTO sessions VALUES(2,'work','/home/me/shop','/home/me/shop','',1798380000000,'sessions/shop/a','','');
INSERT INTO sessions VALUES(3,'play','/home/me/速度の計測','/home/me/速度の計測','',1798761600000,'sessions/speed/b','','');
CREATE TABLE payees (
	id       INTEGER PRIMARY KEY,
	source   TEXT NOT NULL,
	provider TEXT NOT NULL,
	model    TEXT NOT NULL,
	UNIQUE (source, provider, model)
);
INSERT INTO payees VALUES(1,'response','acme','large');
INSERT INTO payees VALUES(2,'summary','','');
INSERT INTO payees VALUES(3,'response','router','小型');
INSERT INTO payees VALUES(4,'extension','acme','large-mini');
CREATE TABLE charges (
	at               INTEGER NOT NULL,
	id               INTEGER NOT NULL,
	session          INTEGER NOT NULL REFERENCES sessions,
	payee            INTEGER NOT NULL REFERENCES payees,
	took             INTEGER NOT NULL,
	figures          BLOB NOT NULL, -- its run, counts, costs and tool calls, packed by row.go
	stop             TEXT NOT NULL DEFAULT '', -- empty if completed
	failure          TEXT NOT NULL DEFAULT '',
	backoff          INTEGER NOT NULL DEFAULT 0,
	miss             TEXT NOT NULL DEFAULT '',
	miss_cost        REAL NOT NULL DEFAULT 0,
	ttft             REAL NOT NULL DEFAULT 0,
	timed_tokens     REAL NOT NULL DEFAULT 0, -- of a measured rate
	timed_time       REAL NOT NULL DEFAULT 0,
	claim            TEXT NOT NULL DEFAULT '', -- JSON, for what another session may hold too
	filed            INTEGER NOT NULL DEFAULT 1, -- read from a session file
	watched          INTEGER NOT NULL DEFAULT 0,
	settled          INTEGER NOT NULL DEFAULT 0, -- from format 1, and counts as it did there
	inherited        INTEGER NOT NULL DEFAULT 0, -- older than its session, so a fork's copy
	PRIMARY KEY (at, id)
) WITHOUT ROWID;
INSERT INTO charges VALUES(1793491200000,-7884213026461577405,1,1,0,X'000102000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000b5c7a739c3118a78','','',0,'',0.0,0.0,0.0,0.0,'',0,0,1,0);
INSERT INTO charges VALUES(1796086800000,7113761607903176030,1,1,3750,X'80bdf6f8a2348407d8040000ac027b14ae47e17a943f00000000000000000000000000000000000000000000000000000000000000000000a6c84c0bac0b7b3e','','',0,'',0.0,1000.0,552.71156373193161925,2750.0,'',0,1,0,0);
INSERT INTO charges VALUES(1796086807000,-1093911719984619239,1,1,3000,X'80bdf6f8a23464ac02840700007b14ae47e17a843f0000000000000000000000000000000000000000000000000000000000000000000045b314be90c42116','','',0,'',0.0,500.0,250.04895848924425648,2500.0,'',0,1,0,0);
INSERT INTO charges VALUES(1796086810000,-3690401100156758798,1,1,10000,X'80bdf6f8a23405010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000009d550a2201a750c1','aborted','',0,'',0.0,0.0,0.0,0.0,'',0,1,0,0);
INSERT INTO charges VALUES(1798383599000,1102754491851717836,2,1,0,X'00e807c801a8460000000000000000f83f00000000000000000000000000000000000000000000000000000000000000000000b8f03eb311d7f6af','','',0,'',0.0,0.0,0.0,0.0,'',0,0,1,0);
INSERT INTO charges VALUES(1798383600000,-1660340065395110744,2,1,0,X'00d00f900300c03e0000000000000008400000000000000000000000000000000000000000000000000000000000000000000074b02b675c28274c','','',0,'',0.0,0.0,0.0,0.0,'',0,0,1,0);
INSERT INTO charges VALUES(1798384200000,-3418146076201931336,2,2,0,X'00882764000000000000000000d03f00000000000000000000000000000000000000000000000000000000000000000000560f8fe069a99dee','','',0,'',0.0,0.0,0.0,0.0,'',0,0,1,0);
INSERT INTO charges VALUES(1798384800000,414356789907329536,2,4,0,X'000a14000000000000000000e03f0000000000000000000000000000000000000000000000000000000000000000000083ff446bbe832f04','','',0,'',0.0,0.0,0.0,0.0,'',0,0,1,0);
INSERT INTO charges VALUES(1798772400000,8953436391560528566,3,3,0,X'001e04000000000000000000c03f00000000000000000000000000000000000000000000000000000000000000000000d75eac040ca99bed','','',0,'',0.0,0.0,0.0,0.0,'',0,0,1,0);
CREATE TABLE runs (
	id       INTEGER PRIMARY KEY,
	session  INTEGER NOT NULL REFERENCES sessions,
	run      INTEGER NOT NULL,
	finished INTEGER NOT NULL,
	here     INTEGER NOT NULL, -- 0 if from another history
	elapsed  INTEGER NOT NULL,
	model    INTEGER NOT NULL,
	tools    INTEGER NOT NULL,
	retries  INTEGER NOT NULL,
	dialog   INTEGER NOT NULL,
	record   TEXT NOT NULL, -- JSON
	UNIQUE (session, run, finished)
);
INSERT INTO runs VALUES(1,1,1796086800000,1796086820000,1,20000,16750,3250,0,0,'{"session":{"id":"live","dir":"/home/me/shop","began":"2026-11-01T00:00:00Z"},"file":"","record":{"elapsed":20000000000,"finished":"2026-12-01T01:00:20Z","stop":"aborted","streamed":true,"ttft":1000000000,"turns":[{"id":7113761607903176030,"source":"response","provider":"acme","model":"large","at":"2026-12-01T01:00:00Z","took":0,"input":900,"output":600,"cache_read":0,"cache_write":0,"reasoning":300,"cost":0.02,"requested":"large","stop":"completed","tools":1,"duration":3750000000,"streamed":true,"thought":true,"ttft":1000000000,"rate":{"tokens":552.7115637319316,"time":2750000000,"basis":"measured"},"plain":{"tokens":600,"time":2750000000,"basis":"measured"}},{"id":17352832353724932377,"source":"response","provider":"acme","model":"large","at":"2026-12-01T01:00:07Z","took":0,"input":100,"output":300,"cache_read":900,"cache_write":0,"reasoning":0,"cost":0.01,"requested":"large","stop":"completed","tools":0,"duration":3000000000,"streamed":true,"thought":false,"ttft":500000000,"rate":{"tokens":250.04895848924426,"time":2500000000,"basis":"measured"},"plain":{"tokens":300,"time":2500000000,"basis":"measured"}},{"id":14756342973552792818,"source":"response","provider":"acme","model":"large","at":"2026-12-01T01:00:10Z","took":0,"input":5,"output":1,"cache_read":0,"cache_write":0,"reasoning":0,"cost":0,"requested":"large","stop":"aborted","tools":0,"duration":10000000000,"streamed":true,"thought":false,"ttft":9000000000,"rate":{"tokens":0,"time":0,"basis":"absent"},"plain":{"tokens":1,"time":400000000,"basis":"measured"}}],"extras":null,"spans":[{"activity":"waiting","length":1000000000},{"activity":"thinking","length":1500000000},{"activity":"writing","length":1250000000},{"activity":"tools","length":3250000000},{"activity":"waiting","length":500000000},{"activity":"writing","length":2500000000},{"activity":"waiting","length":9000000000},{"activity":"writing","length":1000000000}],"shown":{"tokens":802.7605222211758,"time":5250000000,"basis":"measured"}}}');
CREATE TABLE files (
	path     TEXT PRIMARY KEY,
	size     INTEGER NOT NULL DEFAULT -1,
	modified INTEGER NOT NULL DEFAULT 0, -- Unix nanoseconds
	session  INTEGER REFERENCES sessions,
	charges  INTEGER NOT NULL DEFAULT 0, -- how many; -1 if that has been lost
	hash     INTEGER NOT NULL DEFAULT 0, -- of their ids
	latest   INTEGER NOT NULL DEFAULT 0, -- the time of the last
	faults   TEXT NOT NULL DEFAULT ''    -- JSON
) WITHOUT ROWID;
CREATE TABLE notes (
	topic TEXT PRIMARY KEY,
	text  TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO notes VALUES('listing','0');
CREATE TABLE pending (
	session INTEGER PRIMARY KEY REFERENCES sessions,
	changed INTEGER NOT NULL, -- its parents have yet to be marked stale
	stale   INTEGER NOT NULL  -- its kin and sums are out of date
);
CREATE TABLE kin (
	parent INTEGER NOT NULL REFERENCES sessions,
	child  INTEGER REFERENCES sessions,
	handle TEXT
);
CREATE TABLE sums (
	day     INTEGER NOT NULL,
	session INTEGER NOT NULL REFERENCES sessions,
	latest  INTEGER NOT NULL,
	tallies BLOB NOT NULL
);
INSERT INTO sums VALUES(20758,1,1793491200000,X'80d09fa3993400000461636d6500056c6172676500036f776e0101020000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000726118a4e828f16b');
INSERT INTO sums VALUES(20788,1,1796086810000,X'80bdf6f8a23480bdf6f8a234000461636d6500056c6172676500036f776e03ed078507840700ac0201b81e85eb51b89e3f0000000000000000000000000000000000000000000000000000000000000000a09c01ee8201b219000000000002d804a61dac02b81702000000000000f03f000000000000e03f02345979808d1f69403e04b7da40015940a79eac8c1516894080c9b2c713a9d1459a0820d34c');
INSERT INTO sums VALUES(20814,2,1798384800000,X'98fb8fc0ab3400000461636d6500056c6172676500036f776e01e807c801a846000000000000000000f83f0000000000000000000000000000000000000000000000000000000000000000000000000000808390c0ab340001020301d00f900300c03e000000000000000008400000000000000000000000000000000000000000000000000000000000000000000000000000c0d2b4c0ab3400000004000973756d6d61726965730088276400000000000000000000d03f000000000000000000000000000000000000000000000000000000000000000000000000000080a2d9c0ab340001000a6c617267652d6d696e6900056173696465000a1400000000000000000000e03f0000000000000000000000000000000000000000000000000000000000000000000000000000229f2fd2c64e0a4d');
INSERT INTO sums VALUES(20819,3,1798772400000,X'80bfc2f9ac34000006726f757465720006e5b08fe59e8b00036f776e011e0400000000000000000000c03f00000000000000000000000000000000000000000000000000000000000000000000000000002b47d4563374906f');
CREATE TABLE days (day INTEGER PRIMARY KEY, sums INTEGER NOT NULL);
INSERT INTO days VALUES(20758,1);
INSERT INTO days VALUES(20788,1);
INSERT INTO days VALUES(20814,1);
INSERT INTO days VALUES(20819,1);
CREATE INDEX sessions_by_handle ON sessions (handle);
CREATE INDEX sessions_by_folder ON sessions (folder) WHERE folder != '';
CREATE INDEX sessions_by_origin ON sessions (origin) WHERE origin != '';
CREATE INDEX charges_by_session ON charges (session);
CREATE INDEX claims ON charges (at) WHERE claim != '';
CREATE INDEX copies ON charges (at) WHERE inherited;
CREATE INDEX runs_in_order ON runs (here);
CREATE INDEX faulty_files ON files (path) WHERE faults != '';
CREATE INDEX kin_by_parent ON kin (parent);
CREATE INDEX kin_by_child ON kin (child);
CREATE INDEX kin_by_handle ON kin (handle);
CREATE INDEX sums_by_day ON sums (day);
CREATE INDEX sums_by_session ON sums (session);
CREATE TRIGGER sums_added AFTER INSERT ON sums BEGIN
	INSERT INTO days VALUES (new.day, 1) ON CONFLICT DO UPDATE SET sums = sums + 1;
END;
CREATE TRIGGER sums_removed AFTER DELETE ON sums BEGIN
	UPDATE days SET sums = sums - 1 WHERE day = old.day;
END;
COMMIT;
PRAGMA user_version = 2;
