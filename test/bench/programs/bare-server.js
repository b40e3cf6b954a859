// The baselines: a counter behind node:http or grpc-js, with nothing else. Usage: bare-server.js http|grpc PORT
import { createServer } from 'node:http';

const [kind, port] = process.argv.slice(2);
let counter = 0;

if (kind === 'http') {
  createServer((_request, response) => response.end(String(++counter))).listen(Number(port), '127.0.0.1', ready);
} else {
  const { Server, ServerCredentials } = await import('@grpc/grpc-js');
  const { IdService } = await import('leafmint/client');
  const server = new Server();
  server.addService(IdService.service, {
    NextId: (_call, reply) => reply(null, { id: ++counter }),
    StreamIds: (call) => call.on('data', () => call.write({ ids: [++counter] })).on('end', () => call.end()),
  });
  server.bindAsync(`127.0.0.1:${port}`, ServerCredentials.createInsecure(), ready);
}

function ready() {
  console.log('ready');
}
