-- Work for sqlite3 in the benchmark of hardening wrappers.
CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, price REAL);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 120000)
INSERT INTO items SELECT n, printf('item-%x-%d', n * 2654435761 % 1000003, n % 97), n % 1000 / 7.0 FROM numbers;
CREATE INDEX by_name ON items (name);
UPDATE items SET name = upper(name) WHERE id % 5 = 0;
SELECT substr(name, 1, 8), count(*), avg(price) FROM items GROUP BY 1 ORDER BY 2 DESC, 1;
SELECT * FROM items WHERE name LIKE '%a%' ORDER BY name;
