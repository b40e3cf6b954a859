import { note } from './output.js';

const NOTE_EVERY_MS = 2_000;

/** Tells of a long job's progress now and then. One that is quick prints nothing. */
export function progressNotes(verb: string, total?: number): (keys: number) => void {
  let notedMs = performance.now();
  return (keys) => {
    if (keys === 0 || performance.now() - notedMs < NOTE_EVERY_MS) return;
    notedMs = performance.now();
    note(`${verb} ${keys}${total ? ` of ${total}` : ''} keys`);
  };
}
