import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import type { Health } from '../service/listener.js';
import { HEALTH_NAMES, type Service } from '../service/service.js';
import { type Page, PLAIN_TEXT } from './replies.js';

export interface Route {
  /** Anyone at all, any caller that the server admits, or one that may watch it. */
  audience: 'anyone' | 'caller' | 'watcher';
  answer(query: URLSearchParams): Page | Promise<Page>;
}

/** By path. */
export type Routes = Record<string, Route>;

export function basicRoutes(service: Service, source: Health): Routes {
  return {
    '/health': { audience: 'anyone', answer: (query) => health(source, query.get('service') ?? '') },
    '/decodeSnowflakeId': { audience: 'caller', answer: (query) => decode(service, query.get('snowflakeId') ?? '') },
  };
}

function health(source: Health, asked: string): Page {
  const name = HEALTH_NAMES.find((each) => each === asked.trim().toLowerCase());
  if (name === undefined) throw new LeafmintError('NOT_FOUND', `there is no health service ${quote(asked)}`);
  const healthy = source.isHealthy(name);
  return { status: healthy ? 200 : 503, type: PLAIN_TEXT, body: healthy ? 'SERVING\n' : 'NOT_SERVING\n' };
}

function decode(service: Service, id: string): Page {
  if (!/^\d{1,19}$/.test(id.trim())) {
    throw new LeafmintError('INVALID_ARGUMENT', `snowflakeId must be an ID in decimal (got ${quote(id)})`);
  }
  const decoded = service.layout.decode(BigInt(id));
  const asLeafNamesThem = {
    timestamp: `${decoded.timeMs}(${decoded.time.replace('T', ' ').replace('Z', '')})`,
    workerId: String(decoded.worker),
    sequenceId: String(decoded.sequence),
  };
  return { type: 'application/json', body: `${JSON.stringify({ ...decoded, ...asLeafNamesThem })}\n` };
}
