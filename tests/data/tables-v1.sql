BEGIN TRANSACTION;
CREATE TABLE deals (
    match TEXT NOT NULL REFERENCES matches ON DELETE CASCADE, number INTEGER NOT NULL, line TEXT NOT NULL,
    PRIMARY KEY (match, number));
INSERT INTO "deals" VALUES('table/1',0,'{"format": "tricklab-deal", "version": 2, "game": "ascenseur", "rules": {"max_cards": 1}, "cards": {"hands": ["D6", "H2", "HT", "HJ"], "turned": "C9"}, "moves": ["0", "0", "0", "0", "D6", "H2", "HT", "HJ"], "scores": [0, 10, 10, 10], "aids": [{"kind": "hint", "seat": 0, "moves": 0}]}');
INSERT INTO "deals" VALUES('table/2',0,'{"format": "tricklab-deal", "version": 1, "game": "ascenseur", "rules": {"max_cards": 1}, "cards": {"hands": ["H8", "C6", "C2", "H9"], "turned": "S3"}, "moves": []}');
CREATE TABLE matches (id TEXT PRIMARY KEY, room TEXT NOT NULL, game TEXT NOT NULL, finished REAL, line TEXT NOT NULL);
INSERT INTO "matches" VALUES('table/1','table','ascenseur',1.79828209585749435421e+09,'{"format": "tricklab-match", "version": 1, "game": "ascenseur", "rules": {"max_cards": 1}, "names": ["Anna", "easy 1", "easy 2", "easy 3"], "seed": 1445688343893503623, "deals": 1}');
INSERT INTO "matches" VALUES('table/2','table','ascenseur',NULL,'{"format": "tricklab-match", "version": 1, "game": "ascenseur", "rules": {"max_cards": 1}, "names": ["Anna", "easy 1", "easy 2", "easy 3"], "seed": 8701345197745353007, "deals": 1}');
CREATE TABLE rooms (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, is_used INTEGER NOT NULL, changed REAL NOT NULL, state TEXT NOT NULL);
INSERT INTO "rooms" VALUES('table','table',1,1.79828209588877034183e+09,'{"game":"ascenseur","rules":{"max_cards":1},"host":"b1e86281a8ae6b3964ba6d2dcf7afe49","step":10,"done":["b81c38fc 1","b81c38fc 2","b81c38fc 3"],"seats":[{"key":"b1e86281a8ae6b3964ba6d2dcf7afe49","name":"Anna","bot":null,"is_away":false,"seen":0},{"key":null,"name":null,"bot":"easy","is_away":false,"seen":0},{"key":null,"name":null,"bot":"easy","is_away":false,"seen":0},{"key":null,"name":null,"bot":"easy","is_away":false,"seen":0}],"matches":2,"is_in_lobby":false}');
INSERT INTO "rooms" VALUES('counter','counter',1,1.79828209601446223258e+09,'{"game":"skat","rules":{},"host":"2fb01524f2615c720da88f9f0debc527","step":1,"done":["f696b2b2 4"],"names":["Anna","Ben","Carl"],"entries":[{"player":"Anna","game":"clubs hand","matadors":2,"result":"won"}]}');
COMMIT;
PRAGMA application_id = 1953655906;
PRAGMA user_version = 1;
