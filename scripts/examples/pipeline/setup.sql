CREATE MULTISET TABLE staged_orders (order_id INTEGER NOT NULL, product VARCHAR(20) NOT NULL, amount DECIMAL(9,2));
CREATE TABLE products (product_id INTEGER NOT NULL, product VARCHAR(20) NOT NULL) UNIQUE PRIMARY INDEX (product);
CREATE TABLE orders (order_id INTEGER NOT NULL, product_id INTEGER, amount DECIMAL(9,2)) UNIQUE PRIMARY INDEX (order_id);
CREATE INDEX by_product (product_id) ON orders;
CREATE TABLE revenue (product VARCHAR(20) NOT NULL, total DECIMAL(15,2)) UNIQUE PRIMARY INDEX (product);
