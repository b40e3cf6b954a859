// Joins the `/status.json` of several processes into one of the same shape. It knows no shape: a field's type and name
// say how it is joined, and where the processes differ the result shows the worse.

type Json = null | boolean | number | string | Json[] | JsonObject;
type JsonObject = { [field: string]: Json | undefined };

/** What each process counts for itself. Everything inside such a field is added up too. */
const ADDED = /^(errors|plot|buffers|clockSteps|rollbacksHealed)$|(issued|perSecond|total)$/i;
/** A time that is left, of which the shortest counts. Of other numbers the largest does. */
const TIME_LEFT = /(?<!uptime|Age)Seconds$/;
/** True if it is so for any process. Other booleans must be true for all. */
const TRUE_FOR_ANY = /^(current|alive)$/;
/** Any other text, such as a failure, goes before these. */
const WELL = new Set(['', 'ok', 'serving']);
/** The field that tells the entries of a list apart is the first of these that they have. */
const IDENTITIES = ['id', 'mode', 'name'];

/** The statuses themselves come along, in `processes`. */
export function mergeStatus(pages: readonly { process: number; body: string }[]): string {
  const statuses = pages.map(({ body }) => JSON.parse(body) as JsonObject);
  const processes = statuses.map((status, at) => ({ process: pages[at]?.process, ...status }));
  return `${JSON.stringify({ ...mergeObjects(statuses, false), processes })}\n`;
}

function merge(all: (Json | undefined)[], field: string, adding: boolean): Json {
  const values = all.filter((value) => value !== undefined && value !== null);
  const [first] = values;
  if (first === undefined) return null;
  if (Array.isArray(first)) return mergeLists(values as Json[][], field, adding);
  if (typeof first === 'object') return mergeObjects(values as JsonObject[], adding);
  if (typeof first === 'boolean') return TRUE_FOR_ANY.test(field) ? values.includes(true) : !values.includes(false);
  if (typeof first === 'number') {
    const numbers = values as number[];
    if (adding) return numbers.reduce((sum, value) => sum + value);
    return TIME_LEFT.test(field) ? Math.min(...numbers) : Math.max(...numbers);
  }
  const texts = values as string[];
  if (adding && texts.every((text) => /^\d+$/.test(text)))
    return `${texts.reduce((sum, text) => sum + BigInt(text), 0n)}`;
  return texts.find((text) => !WELL.has(text)) ?? first;
}

/** Objects that describe something else than the first does are passed over. */
function mergeObjects(objects: JsonObject[], adding: boolean): JsonObject {
  const alike = objects.filter((object) => identityOf(object) === identityOf(objects[0]));
  const fields = [...new Set(alike.flatMap(Object.keys))];
  const valuesOf = (field: string) => alike.map((object) => object[field]);
  return Object.fromEntries(fields.map((field) => [field, merge(valuesOf(field), field, adding || ADDED.test(field))]));
}

/** The result is as long as the longest list, so that a page of keys stays a page. */
function mergeLists(lists: Json[][], field: string, adding: boolean): Json[] {
  const length = Math.max(...lists.map((list) => list.length));
  const groups = new Map<Json, Json[]>();
  for (const list of lists) {
    for (const [at, entry] of list.entries()) {
      // A series of numbers ends at the present.
      const place = identityOf(entry) ?? (typeof entry === 'number' ? at + length - list.length : at);
      groups.set(place, [...(groups.get(place) ?? []), entry]);
    }
  }
  const named = lists.flat().some((entry) => identityOf(entry) !== undefined);
  const places = named ? [...groups.keys()].slice(0, length) : [...Array(length).keys()];
  return places.map((place) => merge(groups.get(place) ?? [], field, adding));
}

function identityOf(value: Json | undefined): Json | undefined {
  return IDENTITIES.map((field) => (value as JsonObject | null | undefined)?.[field]).find(
    (each) => each !== undefined,
  );
}
