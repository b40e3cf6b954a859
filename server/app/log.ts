import winston from 'winston';
import type { Audit } from '../audit/change.js';
import { printable } from '../cli/printable.js';
import type { IdEvent } from '../ids/events.js';
import type { Refusal } from '../service/refusal.js';
import { processNumber } from './processes/number.js';

type Level = 'error' | 'warn' | 'info' | 'debug';
type Fields = Record<string, unknown>;

const REPEAT_EVERY_MS = 10_000;
/** No --log-level hides the audit log. */
const LEVELS = { audit: 0, error: 0, warn: 1, info: 2, debug: 3 };

/** The server's log, on stderr: readable on a terminal, and one JSON object a line anywhere else. */
export class Log {
  readonly forPeople = process.stderr.isTTY;
  private readonly logger: winston.Logger;
  private readonly repeats = new Map<string, { quietUntilMs: number; skipped: number }>();

  constructor(level: Level) {
    const { combine, timestamp, json, colorize, printf } = winston.format;
    this.logger = winston.createLogger({
      level,
      levels: LEVELS,
      defaultMeta: processNumber && { process: processNumber },
      format: combine(
        timestamp(),
        this.forPeople ? combine(colorize({ colors: { audit: 'cyan' } }), printf(readable)) : json(),
      ),
      transports: new winston.transports.Stream({ stream: process.stderr }),
    });
    process.stderr.on('error', () => {}); // A log reader that has gone away must not stop the service.
  }

  write(level: Level, message: string, fields: Fields = {}): void {
    this.logger.log({ ...fields, level, message });
  }

  readonly audit: Audit = (message, fields) => void this.logger.log({ ...fields, level: 'audit', message });

  /** For what can happen once for each key or call: each topic is logged at most once in ten seconds. */
  writeSparingly(level: Level, message: string, fields: Fields, topic = message): void {
    const nowMs = performance.now();
    const repeat = this.repeats.get(topic);
    if (repeat && nowMs < repeat.quietUntilMs) {
      repeat.skipped++;
      return;
    }
    this.repeats.set(topic, { quietUntilMs: nowMs + REPEAT_EVERY_MS, skipped: 0 });
    this.write(level, message, repeat?.skipped ? { ...fields, skipped: repeat.skipped } : fields);
  }

  /** Each name has a pace of its own, so that one noisy caller hides no other. */
  refusal({ code, message, caller }: Refusal, from: string | undefined): void {
    const fields = { ...(caller && { who: caller }), from, error: message };
    this.writeSparingly('warn', 'refused a caller', fields, `${code} ${caller ?? message}`);
  }

  bug(cause: unknown): void {
    this.writeSparingly('error', 'internal error', { error: cause instanceof Error ? cause.stack : String(cause) });
  }

  event(event: IdEvent): void {
    const { type, ...fields } = event;
    if ('error' in event && event.error.code === 'INTERNAL') this.bug(event.error.cause);
    const [level, message, pace] = LINES[type];
    if (!this.logger.isLevelEnabled(level)) return;
    const shown = 'error' in event ? { ...fields, error: event.error.message } : fields;
    if (pace === 'sparingly') this.writeSparingly(level, message, shown);
    else this.write(level, message, shown);
  }
}

const LINES: Record<IdEvent['type'], [Level, string, 'sparingly'?]> = {
  refilled: ['debug', 'refilled', 'sparingly'],
  'refill-failed': ['warn', 'refill failed', 'sparingly'],
  'rollback-healed': ['warn', 'a counter went back, and the witness healed it', 'sparingly'],
  'mend-failed': ['warn', 'cannot compare the stores', 'sparingly'],
  'key-halted': ['error', 'a counter went back, so its key is halted'],
  'store-lost': ['error', 'cannot reserve IDs'],
  'store-back': ['info', 'can reserve IDs again'],
  'clock-step': ['warn', 'the wall clock stepped'],
  'worker-acquired': ['info', 'took a worker ID'],
  'worker-lost': ['warn', 'lost the worker ID'],
};

function readable({ timestamp, level, message, ...fields }: winston.Logform.TransformableInfo): string {
  const textOf = (value: unknown): string => (typeof value === 'object' ? JSON.stringify(value) : String(value));
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${printable(textOf(value))}`);
  return `${String(timestamp).slice(11, 19)} ${level} ${message}${details.join('')}`;
}
