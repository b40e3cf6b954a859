// Many SDK clients that each draw one ID and then stay connected. Usage: idle-clients.js ADDRESS KEY COUNT
import { LeafmintClient } from 'leafmint/client';

const [address, key, count] = process.argv.slice(2);
const clients = Array.from({ length: Number(count) }, () => new LeafmintClient({ addresses: [address] }));
for (const client of clients) await client.segment(key).next();
console.log('ready');
setInterval(() => clients.length, 60_000);
