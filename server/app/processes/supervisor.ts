import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../log.js';
import { onStopSignal } from '../signals.js';
import { Child } from './child.js';
import type { Upward } from './messages.js';

const REPLACE_AFTER_MS = { first: 100, most: 10_000 };
const CHECK_EVERY_MS = 1_000;
/** A process reports its health several times a second, so one that misses this many checks is stuck. */
const MAX_SILENT_CHECKS = 30;

/**
 * Runs several whole servers behind the same ports. It holds no IDs and opens no store: to the stores each process is a
 * server like any other, so no argument for uniqueness depends on this file.
 */
export class Supervisor {
  private readonly children = new Map<number, Child>();
  private stopping = false;

  constructor(private readonly log: Log) {}

  /** Resolves once all have started. If one cannot, it has said why, and the whole server exits as it did. */
  async start(count: number): Promise<void> {
    onStopSignal(() => void this.stop(0));
    // On a terminal SIGHUP means that it has closed, so there it still ends the server.
    if (!this.log.forPeople) process.on('SIGHUP', () => this.reloadAll());
    setInterval(() => this.endStuck(), CHECK_EVERY_MS);

    // The first starts alone, so that a fleet is founded once and a bad flag is reported once.
    const [first] = await this.startAll([1]);
    const others = await this.startAll(Array.from({ length: count - 1 }, (_, at) => at + 2));
    for (const child of [first as Child, ...others]) {
      child.send({ type: 'started', greet: child === first });
      void this.keepReplacing(child);
    }
  }

  private async startAll(numbers: number[]): Promise<Child[]> {
    const children = numbers.map((number) => this.fork(number));
    const startOrStop = async (child: Child): Promise<void> => {
      if (!(await child.started) || this.stopping) await this.stop((await child.ended).code || 1);
    };
    await Promise.all(children.map(startOrStop));
    return children;
  }

  private async keepReplacing(original: Child): Promise<void> {
    for (let child = original, pauseMs = 0; ; ) {
      const ending = await child.ended;
      if (this.stopping) return;
      this.log.write('error', 'a process ended, and will be replaced', { process: child.number, ...ending });
      pauseMs = (await child.started) ? REPLACE_AFTER_MS.first : Math.min(2 * pauseMs, REPLACE_AFTER_MS.most);
      await sleep(pauseMs);
      if (this.stopping) return;
      child = this.fork(child.number);
      if (await child.started) child.send({ type: 'started', greet: false });
    }
  }

  private fork(number: number): Child {
    const child: Child = new Child(number, (message) => void this.receive(child, message));
    this.children.set(number, child);
    void child.ended.then(() => this.children.delete(number));
    return child;
  }

  /** In the order of their numbers. */
  private get serving(): Child[] {
    return [...this.children.values()].filter(({ failing }) => failing).sort((a, b) => a.number - b.number);
  }

  private async receive(from: Child, message: Upward): Promise<void> {
    if (message.type === 'health' && from === this.serving[0]) {
      const failing = [...new Set(this.serving.flatMap((child) => child.failing ?? []))];
      for (const child of this.children.values()) child.send({ type: 'health', failing });
    } else if (message.type === 'ask') {
      const asked = [...new Set([...this.serving, from])];
      const answers = await Promise.all(asked.map((child) => child.ask(message.question)));
      from.send({ type: 'answers', id: message.id, answers: answers.filter((answer) => answer !== undefined) });
    }
  }

  /** Checks are counted rather than timed, so a pause of the whole machine ends nobody. */
  private endStuck(): void {
    for (const child of this.serving) if (++child.silentChecks > MAX_SILENT_CHECKS) child.signal('SIGKILL');
  }

  /** The signal would end a process that is still loading, so such a one gets it later. */
  private reloadAll(): void {
    for (const child of this.children.values()) void child.started.then((up) => up && child.signal('SIGHUP'));
  }

  private signalAll(signal: NodeJS.Signals): void {
    for (const child of this.children.values()) child.signal(signal);
  }

  /** It never resolves. Of several calls, the first decides the exit code. */
  private async stop(code: number): Promise<never> {
    const endings = [...this.children.values()].map((child) => child.ended);
    if (!this.stopping) process.exitCode = code;
    this.stopping = true;
    this.signalAll('SIGTERM');
    await Promise.all(endings);
    process.exit();
  }
}
