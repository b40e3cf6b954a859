import type { ConnectionOptions } from '../../client/connection.js';
import { type Call, Servers } from '../../client/servers.js';

/** The SDK's failover, with `--timeout` as the time that each server has to answer. */
export class TimedServers extends Servers {
  constructor(
    addresses: readonly string[],
    options: ConnectionOptions,
    private readonly timeoutMs: number,
  ) {
    super(addresses, options);
  }

  override askAny<Reply>(call: Call<Reply>): Promise<Reply> {
    return super.askAny((connection) => call(connection, { timeoutMs: this.timeoutMs }));
  }

  override askAll<Reply>(call: Call<Reply>): Promise<Reply> {
    return super.askAll((connection) => call(connection, { timeoutMs: this.timeoutMs }));
  }
}
