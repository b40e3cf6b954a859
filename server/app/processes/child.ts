import cluster, { type Worker } from 'node:cluster';
import type { HealthName } from '../../service/service.js';
import type { Answer, Downward, Question, Upward } from './messages.js';
import { NUMBER_VARIABLE } from './number.js';

/** Under Prometheus's usual timeout, so that one slow process does not cost the metrics of all. */
const ANSWER_WITHIN_MS = 8_000;

/** A serving process, as the supervisor sees it. */
export class Child {
  /** The health names that fail in it. Undefined until it has started. */
  failing: HealthName[] | undefined;
  /** Resolves to false if it ends first. */
  readonly started: Promise<boolean>;
  readonly ended: Promise<{ code: number | null; signal: string | null }>;
  /** How many of the supervisor's checks have passed since its last message. */
  silentChecks = 0;
  private readonly worker: Worker;
  private readonly awaited = new Map<number, (answer?: Answer) => void>();
  private questions = 0;

  constructor(
    readonly number: number,
    onMessage: (message: Upward) => void,
  ) {
    const worker = cluster.fork({ [NUMBER_VARIABLE]: number });
    this.worker = worker;
    this.ended = new Promise((resolve) => {
      worker.once('exit', (code, signal) => resolve({ code, signal }));
      // One that could not be spawned never exits. Any other error is a message to a process that is ending.
      worker.on('error', () => worker.process.pid ?? resolve({ code: 1, signal: null }));
    });
    this.started = new Promise((resolve) => {
      worker.on('message', (message: Upward) => {
        this.silentChecks = 0;
        if (message.type === 'started') resolve(true);
        if (message.type === 'health') this.failing = message.failing;
        if (message.type === 'answer') this.awaited.get(message.id)?.(message.answer);
        onMessage(message);
      });
      void this.ended.then(() => {
        resolve(false);
        for (const settle of this.awaited.values()) settle();
      });
    });
  }

  send(message: Downward): void {
    this.worker.send(message);
  }

  signal(signal: NodeJS.Signals): void {
    this.worker.process.kill(signal);
  }

  /** Undefined if no answer comes. */
  ask(question: Question): Promise<Answer | undefined> {
    const id = ++this.questions;
    return new Promise((resolve) => {
      const settle = (answer?: Answer): void => {
        clearTimeout(timer);
        this.awaited.delete(id);
        resolve(answer);
      };
      const timer = setTimeout(settle, ANSWER_WITHIN_MS);
      this.awaited.set(id, settle);
      this.send({ type: 'ask', id, question });
    });
  }
}
