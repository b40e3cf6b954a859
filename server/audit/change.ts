import { hostname, userInfo } from 'node:os';
import * as z from 'zod/mini';

const valuesSchema = z.record(z.string(), z.string());

export const changeSchema = z.object({
  /** In ISO 8601, by the clock of the process that made the change. */
  at: z.string(),
  who: z.string(),
  from: z.string(),
  action: z.string(),
  /** Only the values that differ. */
  before: valuesSchema,
  after: valuesSchema,
});

/** Who changed a key or the fleet, and how. It holds no secret. */
export type Change = z.infer<typeof changeSchema>;
/** A token's name and its caller's address; or for a command that opens the stores, a user and a host. */
export type Author = Pick<Change, 'who' | 'from'>;
export type Values = Change['before'];
export type Difference = Pick<Change, 'before' | 'after'>;

/** Writes one line of the audit log. */
export type Audit = (message: string, fields: Record<string, unknown>) => void;

export function changeBy(author: Author, action: string, difference: Difference): Change {
  return { at: new Date().toISOString(), ...author, action, ...difference };
}

export function differenceOf(before: Values, after: Values): Difference {
  const differing = (values: Values, other: Values): Values =>
    Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (other[name] ?? '')));
  return { before: differing(before, after), after: differing(after, before) };
}

export function isEmpty({ before, after }: Difference): boolean {
  return Object.keys({ ...before, ...after }).length === 0;
}

/** Whoever runs this process. */
export function localAuthor(): Author {
  const { SUDO_USER: sudoer } = process.env;
  return { who: sudoer ? `${sudoer} as ${userName()}` : userName(), from: hostname() };
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user ID that has no name.
    return `user ${process.getuid?.()}`;
  }
}
