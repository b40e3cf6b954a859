import type { handleUnaryCall, Server, ServerUnaryCall } from '@grpc/grpc-js';
import { LeafmintError } from '../../core/errors.js';
import type { AdminServiceHandlers } from '../../core/generated/leafmint/v1/AdminService.js';
import type { Key } from '../../core/generated/leafmint/v1/Key.js';
import type { KeyFormat } from '../../core/generated/leafmint/v1/KeyFormat.js';
import { AdminService } from '../../core/stubs.js';
import type { Author } from '../audit/change.js';
import { audited, lastChangeOf } from '../audit/keys.js';
import type { KeyRecord } from '../ids/segment/key.js';
import type { KeyAdmin } from '../ids/segment/key-admin.js';
import { applyDefinitions, definitionOfKey } from '../ids/segment/key-definitions.js';
import { defectOf, floorOf } from '../ids/segment/key-rules.js';
import { storedStateOf } from '../ids/segment/key-state.js';
import { capacityOf } from '../ids/segment/new-key.js';
import { Numbering } from '../ids/segment/numbering.js';
import type { Region } from '../ids/segment/region.js';
import type { Service } from '../service/service.js';
import { authorizationOf, unary } from './calls.js';
import { definitionFrom, definitionMessage } from './key-definitions.js';
import type { Replies } from './replies.js';

const DEFAULT_PAGE_SIZE = 100;
const MAX_PAGE_SIZE = 1_000;
/** A key with its description takes about as much room in a reply as this many IDs. */
const IDS_PER_KEY = 30;

export function addAdminService(server: Server, service: Service, replies: Replies): void {
  const keys = (): KeyAdmin => service.allocators.segmentsOrFail().admin;
  const keysOf = (author: Author): KeyAdmin => keys().through((store) => audited(store, author, service.audit));
  const messageOf = (key: KeyRecord): Key => keyMessage(key, keys().regionOf(key));
  const admin = <Request, Response>(
    answer: (request: Request, author: Author, call: ServerUnaryCall<Request, Response>) => Promise<Response>,
  ): handleUnaryCall<Request, Response> =>
    unary(service, (request, call) => {
      const who = service.access.checkAdmin(authorizationOf(call));
      return answer(request, { who, from: call.getPeer() }, call);
    });

  const handlers: AdminServiceHandlers = {
    CreateKey: admin(async (request, author) => {
      const { appkey: name, description, strict, scramble, ifMissing } = request;
      const { format, reset, timezone, yearStart, regional } = request;
      const start = request.start === undefined ? undefined : BigInt(request.start);
      const newKey = { name, start, description, strict, scramble, ifMissing, ...limitsOf(request) };
      const { key, created } = await keysOf(author).create({ ...newKey, format, reset, timezone, yearStart, regional });
      return { key: messageOf(key), created };
    }),

    GetKey: admin(async ({ appkey }) => ({ key: messageOf(await keys().get(appkey)) })),

    ListKeys: admin(async ({ pageSize, pageToken }, _author, call) => {
      if (pageSize < 0 || pageSize > MAX_PAGE_SIZE) {
        throw new LeafmintError('INVALID_ARGUMENT', `page_size must be from 0 to ${MAX_PAGE_SIZE} (got ${pageSize})`);
      }
      const limit = pageSize || DEFAULT_PAGE_SIZE;
      replies.hold(call, limit * IDS_PER_KEY);
      const page = await keys().list(pageToken, limit);
      return { keys: page.map(messageOf), nextPageToken: page.length >= limit ? page.at(-1)?.name : '' };
    }),

    UpdateKey: admin(async (request, author) => {
      const { appkey, description, disabled } = request;
      const edit = { ...limitsOf(request), ...(description !== undefined && { description }) };
      return {
        key: messageOf(await keysOf(author).update(appkey, { ...edit, ...(disabled !== undefined && { disabled }) })),
      };
    }),

    AdvanceKey: admin(async ({ appkey, to, confirmed }, author) => ({
      key: messageOf(await keysOf(author).advance(appkey, BigInt(to), confirmed)),
    })),

    RegionalizeKey: admin(async ({ appkey, above, confirmed }, author) => ({
      key: messageOf(await keysOf(author).regionalize(appkey, BigInt(above), confirmed)),
    })),

    ExportKeys: admin(async ({ pageToken }, _author, call) => {
      replies.hold(call, MAX_PAGE_SIZE * IDS_PER_KEY);
      const page = await keys().list(pageToken, MAX_PAGE_SIZE);
      const definitions = page.map((key) => definitionMessage(definitionOfKey(key, keys())));
      return { keys: definitions, nextPageToken: page.length >= MAX_PAGE_SIZE ? page.at(-1)?.name : '' };
    }),

    ApplyKeys: admin(async (request, author) => {
      const applied = await applyDefinitions(request.keys.map(definitionFrom), keysOf(author), request);
      return { outcomes: applied.map(({ name, ...outcome }) => ({ appkey: name, ...outcome })) };
    }),

    Unscramble: admin(async ({ appkey, id }) => ({ counter: String(await keys().unscramble(appkey, BigInt(id))) })),

    ListWorkers: admin(async () => ({ workers: await service.workers() })),

    ListServers: unary(service, async (_request, call) => {
      service.access.checkWatch(authorizationOf(call));
      const { id, servers, problems } = await service.servers.list();
      return {
        fleetId: id,
        servers: servers.map((each) => ({ ...each, idsPerSecond: each.rate })),
        problems: problems.map(({ text, command }) => (command ? `${text} ${command}` : text)),
      };
    }),

    ForgetServer: admin(async ({ name }, author) => {
      await service.servers.forget(name);
      service.audit('forgot a server', { server: name, ...author });
      return {};
    }),
  };
  server.addService(AdminService.service, handlers);
}

/** Only the limits that the request sets. */
function limitsOf({
  maxIndex,
  step,
  maxStep,
}: Partial<Record<'maxIndex' | 'step' | 'maxStep', string>>): Partial<Pick<KeyRecord, 'max' | 'step' | 'maxStep'>> {
  return {
    ...(maxIndex !== undefined && { max: BigInt(maxIndex) }),
    ...(step !== undefined && { step: Number(step) }),
    ...(maxStep !== undefined && { maxStep: Number(maxStep) }),
  };
}

/** Field by field, so that the scramble secret cannot slip out. */
function keyMessage(key: KeyRecord, region: Region | undefined): Key {
  return {
    appkey: key.name,
    assignedIndex: String(key.assigned),
    maxIndex: String(key.max),
    step: key.step,
    maxStep: key.maxStep,
    description: key.description,
    disabled: key.disabled,
    halted: key.halted,
    strict: key.kind.type === 'strict',
    scrambled: key.kind.type === 'scrambled',
    defect: defectOf(key) ?? '',
    state: storedStateOf(key),
    format: formatMessage(key, region),
    lastChange: lastChangeOf(key),
    region: region && { index: region.index, count: region.count, above: region.above?.toString() },
  };
}

function formatMessage(key: KeyRecord, region: Region | undefined): KeyFormat | undefined {
  const numbering = new Numbering(key, region);
  const { format } = numbering;
  if (!format) return undefined;
  return {
    ...format.spec,
    reset: format.template.reset,
    sample: format.textOf(numbering.sample(floorOf(key), Date.now())),
    capacity: String(capacityOf(key, region)),
  };
}
