import { LeafmintError } from '../../core/errors.js';
import { quote } from '../../core/requests.js';
import { alphabetName, idIn } from '../ids/format/alphabets.js';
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
    '/decodeSnowflakeId': { audience: 'caller', answer: (query) => decode(service, query) },
    '/parseText': { audience: 'watcher', answer: (query) => parseText(service, query) },
  };
}

function health(source: Health, asked: string): Page {
  const name = HEALTH_NAMES.find((each) => each === asked.trim().toLowerCase());
  if (name === undefined) throw new LeafmintError('NOT_FOUND', `there is no health service ${quote(asked)}`);
  const healthy = source.isHealthy(name);
  return { status: healthy ? 200 : 503, type: PLAIN_TEXT, body: healthy ? 'SERVING\n' : 'NOT_SERVING\n' };
}

function decode(service: Service, query: URLSearchParams): Page {
  const [id, alphabet] = [query.get('snowflakeId') ?? '', query.get('alphabet')];
  if (!alphabet && !/^\d{1,19}$/.test(id.trim())) {
    throw new LeafmintError('INVALID_ARGUMENT', `snowflakeId must be an ID in decimal (got ${quote(id)})`);
  }
  const decoded = service.layout.decode(alphabet ? idIn(alphabetName(alphabet), id) : BigInt(id));
  const asLeafNamesThem = {
    timestamp: `${decoded.timeMs}(${decoded.time.replace('T', ' ').replace('Z', '')})`,
    workerId: String(decoded.worker),
    sequenceId: String(decoded.sequence),
  };
  return { type: 'application/json', body: `${JSON.stringify({ ...decoded, ...asLeafNamesThem })}\n` };
}

/** For the status page's decoder. IDs stay text, since a JavaScript number would round them. */
async function parseText(service: Service, query: URLSearchParams): Promise<Page> {
  const { admin } = service.allocators.segmentsOrFail();
  const parsed = await admin.parse(query.get('key')?.trim() ?? '', query.get('text') ?? '');
  const body = { ...parsed, id: String(parsed.id), sequence: String(parsed.sequence) };
  return { type: 'application/json', body: `${JSON.stringify(body)}\n` };
}
