import { EventEmitter, once } from 'node:events';
import { LeafmintError } from '../../../core/errors.js';
import type { Page } from '../../http/replies.js';
import type { Route, Routes } from '../../http/routes.js';
import { HEALTH_NAMES, type HealthName, type Service } from '../../service/service.js';
import { mergeMetrics } from './merge-metrics.js';
import { mergeStatus } from './merge-status.js';
import type { Answer, Downward, Question, Upward } from './messages.js';

const HEALTH_EVERY_MS = 250;
const MERGES = { '/metrics': mergeMetrics, '/status.json': mergeStatus };

/** One of the processes of `serve --processes`. Whichever of them a watcher reaches answers for all. */
export class Member {
  /** The health names that fail in any process. Undefined until one has started. */
  private failing: HealthName[] | undefined;
  private readonly events = new EventEmitter();
  private questions = 0;

  /** `ownRoutes` answer for this process alone. */
  constructor(
    readonly number: number,
    private readonly service: Service,
    private readonly ownRoutes: Routes,
  ) {
    process.on('message', (message: Downward) => this.receive(message));
  }

  get routes(): Routes {
    const routes = { ...this.ownRoutes };
    for (const [path, merge] of Object.entries(MERGES)) {
      routes[path] = { ...(routes[path] as Route), answer: (query) => this.askAll({ path, query: `${query}` }, merge) };
    }
    return routes;
  }

  /** A replacement that is still starting answers as the others do, so that it does not take the server out of use. */
  isHealthy(name: HealthName): boolean {
    const { service, failing } = this;
    if (failing?.includes(name)) return false;
    return (service.phase === 'starting' && failing !== undefined) || service.isHealthy(name);
  }

  /** Reports that this process has started. It resolves to true, once all have, in the one that is to say so. */
  async started(): Promise<boolean> {
    const reportHealth = (): void =>
      send({ type: 'health', failing: HEALTH_NAMES.filter((name) => !this.service.isHealthy(name)) });
    reportHealth();
    setInterval(reportHealth, HEALTH_EVERY_MS).unref();
    send({ type: 'started' });
    const [greet] = await once(this.events, 'started');
    return greet;
  }

  private receive(message: Downward): void {
    if (message.type === 'health') this.failing = message.failing;
    else if (message.type === 'started') this.events.emit('started', message.greet);
    else if (message.type === 'answers') this.events.emit(`answers ${message.id}`, message.answers);
    else void this.answer(message.question).then((answer) => send({ type: 'answer', id: message.id, answer }));
  }

  private async answer({ path, query }: Question): Promise<Answer> {
    try {
      const { type, body } = await (this.ownRoutes[path] as Route).answer(new URLSearchParams(query));
      return { process: this.number, type, body: body.toString() };
    } catch (thrown) {
      const error = LeafmintError.from(thrown);
      const { code, message } = error.code === 'INTERNAL' ? this.service.failed(error) : error;
      return { process: this.number, code, message };
    }
  }

  /** A process that fails to answer is left out. */
  private async askAll(question: Question, merge: typeof mergeMetrics): Promise<Page> {
    const id = ++this.questions;
    send({ type: 'ask', id, question });
    const [answers] = (await once(this.events, `answers ${id}`)) as [Answer[]];
    const pages = answers.filter((answer) => 'body' in answer);
    if (pages[0]) return { type: pages[0].type, body: merge(pages) };
    const [failure] = answers.filter((answer) => 'code' in answer);
    throw new LeafmintError(failure?.code ?? 'UNAVAILABLE', failure?.message ?? 'no process answered in time');
  }
}

/** A message is lost only when the supervisor is gone, and Node then ends this process. */
function send(message: Upward): void {
  process.send?.(message, () => {});
}
