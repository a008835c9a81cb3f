CREATE TABLE accounts (account_id INTEGER NOT NULL, branch VARCHAR(12)) UNIQUE PRIMARY INDEX (account_id);
CREATE MULTISET TABLE feeds (kind CHAR(1), detail VARCHAR(8));
INSERT INTO accounts VALUES (1, 'Harbour');
INSERT INTO accounts VALUES (2, 'Eastside');
