import type { ClientUnaryCall, requestCallback } from '@grpc/grpc-js';
import type { Command } from 'commander';
import type { ServerChannel } from '../../../client/channel.js';
import { addConnectionOptions, type ConnectionFlags, tlsOf } from '../connect.js';
import { failureLine } from '../failure.js';
import { examples, type OutputFlags, print, printJson } from '../output.js';

/** As grpc-health-probe's. Bad arguments exit with 1, as in every command. */
const EXIT = { serving: 0, cannotConnect: 2, callFailed: 3, notServing: 4 };

interface HealthFlags extends ConnectionFlags, OutputFlags {
  service?: string;
}

interface HealthClient {
  check(request: { service: string }, callback: requestCallback<{ status: string }>): ClientUnaryCall;
}

interface Verdict {
  address: string;
  status: string;
  exitCode: number;
  error?: unknown;
}

export function addHealthCommand(program: Command): void {
  const command = program
    .command('health')
    .description('ask servers whether they can issue IDs')
    .option('--service <name>', 'segment, snowflake, readiness or liveness; by default, every mode that is on')
    .option('--json', 'print a JSON array, with an entry for each address')
    .addHelpText(
      'after',
      '\nExit codes: 0 serving, 1 bad arguments, 2 cannot connect, 3 the call failed, 4 not serving.',
    )
    .addHelpText(
      'after',
      'With several addresses, each is asked and the highest code wins. No token is needed or sent.',
    )
    .addHelpText(
      'after',
      examples('leafmint health', 'leafmint health --addr ids-1:7410,ids-2:7410 --service readiness --timeout 3s'),
    )
    .action(checkHealth);
  addConnectionOptions(command, '1s');
}

async function checkHealth(flags: HealthFlags): Promise<void> {
  const { ServerChannel } = await import('../../../client/channel.js');
  const tls = tlsOf(flags);
  const channels = flags.addr.map((address) => new ServerChannel(address, { tls }));
  const verdicts = await Promise.all(channels.map((channel) => check(channel, flags)));
  for (const channel of channels) channel.close();
  process.exitCode = Math.max(...verdicts.map(({ exitCode }) => exitCode));
  for (const { address, status, error } of verdicts) {
    if (error) process.stderr.write(failureLine(error));
    else if (!flags.json) await print(verdicts.length > 1 ? `${address} ${status}\n` : `${status}\n`);
  }
  if (flags.json) await printJson(verdicts.map(({ address, status }) => ({ address, status })));
}

async function check(channel: ServerChannel, flags: HealthFlags): Promise<Verdict> {
  const [{ makeClientConstructor }, { service }, { ConnectionError }] = await Promise.all([
    import('@grpc/grpc-js'),
    import('grpc-health-check'),
    import('../../../client/call-errors.js'),
  ]);
  const { address } = channel;
  const health = channel.stub(makeClientConstructor(service, 'Health')) as unknown as HealthClient;
  const request = { service: (flags.service ?? '').trim().toLowerCase() };
  try {
    const { status } = await channel.call(health, 'check', request, { timeoutMs: flags.timeout });
    return { address, status, exitCode: status === 'SERVING' ? EXIT.serving : EXIT.notServing };
  } catch (error) {
    return error instanceof ConnectionError
      ? { address, status: 'UNREACHABLE', exitCode: EXIT.cannotConnect, error }
      : { address, status: 'FAILED', exitCode: EXIT.callFailed, error };
  }
}
