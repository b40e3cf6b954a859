import type { EventEmitter } from 'node:events';
import { type handleUnaryCall, type Metadata, type ServerUnaryCall, type StatusObject, status } from '@grpc/grpc-js';
import { LeafmintError } from '../../core/errors.js';
import { Mode as WireMode } from '../../core/generated/leafmint/v1/Mode.js';
import type { Mode } from '../../core/requests.js';
import { Hangup } from '../service/hangup.js';
import type { Service } from '../service/service.js';

/** A handler whose answer may come at once or later, and whose errors become statuses. */
export function unary<Request, Response>(
  service: Service,
  answer: (request: Request, call: ServerUnaryCall<Request, Response>) => Response | Promise<Response>,
): handleUnaryCall<Request, Response> {
  return (call, reply) => {
    const stopTimer = service.calls.grpc.start();
    if (stopTimer) call.on('cancelled', stopTimer);
    try {
      const response = answer(call.request, call);
      if (!(response instanceof Promise)) return reply(null, response);
      response.then(
        (value) => reply(null, value),
        (error) => reply(statusOf(service, error, call)),
      );
    } catch (error) {
      reply(statusOf(service, error, call));
    }
  };
}

export function statusOf(service: Service, thrown: unknown, call: { getPeer(): string }): Partial<StatusObject> {
  const { code, message } = service.failed(thrown, call.getPeer());
  return { code: status[code], details: message };
}

export function authorizationOf(call: { metadata: Metadata }): string | undefined {
  return call.metadata.get('authorization')[0]?.toString();
}

export function modeOf(mode: number): Mode {
  if (mode === WireMode.MODE_UNSPECIFIED || mode === WireMode.MODE_SEGMENT) return 'segment';
  if (mode === WireMode.MODE_SNOWFLAKE) return 'snowflake';
  throw new LeafmintError('INVALID_ARGUMENT', `mode must be MODE_SEGMENT or MODE_SNOWFLAKE (got ${mode})`);
}

/** Aborts when the call is cancelled or passes its deadline. grpc-js says "cancelled" however a call ends. */
export function signalOf(call: EventEmitter): Hangup {
  const hangup = new Hangup();
  call.on('cancelled', hangup.abort);
  return hangup;
}
