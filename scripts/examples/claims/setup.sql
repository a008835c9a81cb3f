CREATE DATABASE stage AS PERM = 1e9;

CREATE SET TABLE stage.claims (
  claim_id     INTEGER NOT NULL,
  member_id    CHAR(12),
  service_date DATE,
  amount       DECIMAL(11,2),
  status       CHAR(2),
  provider     VARCHAR(20)
) UNIQUE PRIMARY INDEX (claim_id);
