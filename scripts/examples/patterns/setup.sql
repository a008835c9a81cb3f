CREATE MULTISET TABLE staged_prices (sku INTEGER NOT NULL, region CHAR(2), price DECIMAL(7,2));
CREATE TABLE prices (sku INTEGER NOT NULL, region CHAR(2), price DECIMAL(7,2), origin VARCHAR(8))
UNIQUE PRIMARY INDEX (sku);
CREATE VIEW current_prices AS SELECT sku, price FROM prices;
INSERT INTO prices VALUES (1, 'EU', 1.00, 'feed');
INSERT INTO prices VALUES (2, 'EU', 2.00, 'feed');
INSERT INTO prices VALUES (3, 'EU', 3.00, 'manual');
INSERT INTO prices VALUES (4, 'US', 4.00, 'feed');
