CREATE TABLE claims (id INTEGER PRIMARY KEY, member CHAR(12), served DATE, amount DECIMAL(11,2), status CHAR(2),
                     units SMALLINT, provider VARCHAR(30), remark VARCHAR(40));
