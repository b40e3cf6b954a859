import { LeafmintError } from '../../core/errors.js';
import { addressOf } from '../../core/host-port.js';
import type { Certificates } from './certificates.js';
import type { Service } from './service.js';

/** Answers health checks: the service itself, or something that also knows of the server's other processes. */
export type Health = Pick<Service, 'isHealthy'>;

export interface ListenOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  tls: Certificates | undefined;
  /** Connections are asked to close at this age, so that a load balancer can spread them again. */
  maxConnectionAgeMs: number | undefined;
  health: Health;
}

/** A transport that is bound to its port. */
export interface Listener {
  readonly port: number;
  /** Refuses new calls, and resolves once those under way have ended. That may be never. */
  drain(): Promise<void>;
  /** Cuts every connection. */
  close(): void;
}

const REASONS: Record<string, string> = {
  EADDRINUSE: 'the port is taken',
  EADDRNOTAVAIL: 'this host has no such address',
  EACCES: 'permission denied',
};

export function cannotListen(flag: string, { host, port }: ListenOptions, cause: Error): LeafmintError {
  const reason = Object.entries(REASONS).find(([code]) => cause.message.includes(code))?.[1] ?? cause.message;
  const message = `cannot listen on ${addressOf({ host, port })} (${flag}): ${reason}`;
  return new LeafmintError('FAILED_PRECONDITION', message, { cause });
}
