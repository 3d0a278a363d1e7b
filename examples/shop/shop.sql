-- A sample shop: two years of orders, up to today. The rows come from arithmetic, not
-- random(), so every run makes the same shop and only the dates move.

CREATE TABLE customers (
  id        INTEGER PRIMARY KEY,
  name      TEXT NOT NULL,
  city      TEXT NOT NULL,
  country   TEXT NOT NULL,
  joined_on DATE NOT NULL
);

CREATE TABLE products (
  id       INTEGER PRIMARY KEY,
  name     TEXT NOT NULL,
  category TEXT NOT NULL,
  price    REAL NOT NULL -- US dollars
);

CREATE TABLE orders (
  id          INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  ordered_on  DATE NOT NULL,
  status      TEXT NOT NULL CHECK (status IN ('processing', 'shipped', 'delivered', 'cancelled', 'refunded')),
  channel     TEXT NOT NULL CHECK (channel IN ('web', 'app', 'store')),
  total       REAL NOT NULL -- US dollars: the sum of the order's items
);

CREATE TABLE order_items (
  order_id   INTEGER NOT NULL REFERENCES orders (id),
  product_id INTEGER NOT NULL REFERENCES products (id),
  quantity   INTEGER NOT NULL,
  unit_price REAL NOT NULL, -- US dollars, after any discount
  PRIMARY KEY (order_id, product_id)
);

CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX orders_by_date ON orders (ordered_on);

INSERT INTO products (name, category, price) VALUES
  ('House Blend', 'Coffee', 14.00), ('Espresso Roast', 'Coffee', 16.50),
  ('Paper Filters', 'Accessories', 5.50), ('Ethiopia Guji', 'Coffee', 21.00),
  ('Stoneware Mug', 'Tableware', 18.00), ('Jeju Green Tea', 'Tea', 17.00),
  ('Colombia Huila', 'Coffee', 18.50), ('Earl Grey', 'Tea', 11.00),
  ('Ceramic Dripper', 'Equipment', 26.00), ('Swiss Water Decaf', 'Coffee', 15.50),
  ('Travel Tumbler', 'Tableware', 29.00), ('Matcha', 'Tea', 27.50),
  ('French Press', 'Equipment', 38.00), ('Storage Tin', 'Accessories', 12.00),
  ('Hand Grinder', 'Equipment', 79.00), ('Rooibos', 'Tea', 9.50),
  ('Gooseneck Kettle', 'Equipment', 95.00), ('Glass Teapot', 'Tableware', 34.00),
  ('Brewing Scale', 'Accessories', 45.00), ('Espresso Machine', 'Equipment', 449.00);

-- Three fractions from 0 to 1 for each n, from a Lehmer generator.
CREATE TEMP TABLE dice (n INTEGER PRIMARY KEY, a REAL, b REAL, c REAL);
WITH RECURSIVE rolls (n, x) AS (
  SELECT 1, 987654321
  UNION ALL
  SELECT n + 1, x * 48271 % 2147483647 * 48271 % 2147483647 * 48271 % 2147483647 FROM rolls WHERE n < 20000
)
INSERT INTO dice
SELECT n, x / 2147483647.0, x * 48271 % 2147483647 / 2147483647.0,
       x * 48271 % 2147483647 * 48271 % 2147483647 / 2147483647.0
FROM rolls;

WITH given (i, name) AS (
  SELECT key, value FROM json_each('["Ada", "Ben", "Chloe", "Diego", "Emma", "Farid", "Grace", "Hana", "Ivan", "Jisoo",
    "Kenji", "Lena", "Minjun", "Nora", "Omar", "Priya", "Rosa", "Seoyeon", "Tom", "Yuki"]')
), family (i, name) AS (
  SELECT key, value FROM json_each('["Baker", "Choi", "Costa", "Dubois", "Evans", "Fischer", "Garcia", "Haddad", "Ito", "Jones",
    "Kim", "Lee", "Martin", "Novak", "Okafor", "Park", "Patel", "Sato", "Silva", "Weber"]')
), places (i, city, country) AS (
  VALUES (0, 'Seoul', 'South Korea'), (1, 'New York', 'United States'), (2, 'London', 'United Kingdom'),
    (3, 'San Francisco', 'United States'), (4, 'Berlin', 'Germany'), (5, 'Tokyo', 'Japan'),
    (6, 'Busan', 'South Korea'), (7, 'Toronto', 'Canada'), (8, 'Paris', 'France'), (9, 'São Paulo', 'Brazil')
)
INSERT INTO customers
SELECT n, given.name || ' ' || family.name, city, country, date('now', 'localtime', -(900 - 2 * n) || ' days')
FROM dice
JOIN given ON given.i = n % 20
JOIN family ON family.i = (n / 20 + 7 * n) % 20
JOIN places ON places.i = CAST(10 * a * (1 + a) / 2 AS INTEGER)
WHERE n <= 400;

-- Orders come closer together as the shop grows, from customers who have already joined.
WITH aged AS (
  SELECT n, a, b, c, CAST(730 * (1 - n / 5000.0) * (1 - 0.4 * n / 5000.0) AS INTEGER) AS age FROM dice WHERE n <= 5000
)
INSERT INTO orders
SELECT n, 1 + CAST(a * min(400, (900 - age) / 2) AS INTEGER), date('now', 'localtime', -age || ' days'),
       CASE WHEN b < 0.04 THEN 'cancelled' WHEN age < 2 THEN 'processing' WHEN age < 6 THEN 'shipped'
            WHEN b < 0.07 THEN 'refunded' ELSE 'delivered' END,
       CASE WHEN c < 0.15 + n / 20000.0 THEN 'app' WHEN c < 0.85 THEN 'web' ELSE 'store' END,
       0
FROM aged;

-- Each order has one item and two chances of another. The first products sell best.
INSERT OR IGNORE INTO order_items
SELECT 1 + n % 5000, products.id, 1 + CAST(3 * b * b * b AS INTEGER), round(price * iif(c < 0.1, 0.8, 1), 2)
FROM dice
JOIN products ON products.id = 1 + CAST(20 * a * a AS INTEGER)
WHERE n > 5000 AND (n <= 10000 OR c < 0.45);

UPDATE orders SET total = (SELECT round(sum(quantity * unit_price), 2) FROM order_items WHERE order_id = orders.id);
