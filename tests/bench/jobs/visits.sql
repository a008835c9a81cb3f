CREATE SET TABLE visits (patient VARCHAR(20) NOT NULL, ward CHAR(4), opened DATE, closed DATE, note VARCHAR(200)) PRIMARY INDEX (patient);
