// Drizzle fills in each order's primary key.
import { bigint, mysqlTable, text } from 'drizzle-orm/mysql-core';
import { drizzle } from 'drizzle-orm/mysql2';
import { LeafmintClient } from 'leafmint/client';
import { createConnection } from 'mysql2/promise';

const { LEAFMINT_ADDR = '127.0.0.1:7410', MYSQL_URL } = process.env;
const orderIds = new LeafmintClient({ addresses: LEAFMINT_ADDR.split(',') }).segment('order');
// Drizzle's defaults cannot wait, so the source keeps enough for the largest insert.
await orderIds.warm(200);

const orders = mysqlTable('orders', {
  id: bigint({ mode: 'bigint' })
    .primaryKey()
    .$defaultFn(() => orderIds.nextSync()),
  item: text(),
});

// Without these two options mysql2 rounds a BIGINT above 2^53.
const connection = await createConnection({ uri: MYSQL_URL, supportBigNumbers: true, bigNumberStrings: true });
const db = drizzle(connection);
await db.execute('CREATE TABLE IF NOT EXISTS orders (id BIGINT PRIMARY KEY, item TEXT)');
await db.insert(orders).values(Array.from({ length: 200 }, () => ({ item: 'tea' })));
for (const { id } of await db.select().from(orders)) console.log(String(id));
await connection.end();
