CREATE TABLE sales (sale_id INTEGER NOT NULL, region CHAR(5), amount DECIMAL(9,2)) UNIQUE PRIMARY INDEX (sale_id);
