/** What the operator has chosen to see. It lives in the address, so that it can be reloaded, shared and gone back to. */
export interface View {
  filter: string;
  order: string;
  offset: string;
  key: string;
}

const DEFAULTS: View = { filter: '', order: 'worst', offset: '0', key: '' };

/** A part of the address that makes no sense counts as absent. */
export function currentView(): View {
  const query = new URLSearchParams(location.search);
  const read = (name: keyof View, sound: RegExp): string => sound.exec(query.get(name) ?? '')?.[0] ?? DEFAULTS[name];
  const orders = [...document.querySelectorAll('option')].map(({ value }) => value);
  return {
    filter: read('filter', /^.{1,256}/),
    order: read('order', new RegExp(orders.join('|'), 'i')).toLowerCase(),
    offset: read('offset', /^\d+$/),
    key: read('key', /^.+$/s),
  };
}

/** A relative address, for the current view with these changes. */
export function addressWith(changes: Partial<View>): string {
  const parts = Object.entries({ ...currentView(), ...changes });
  const query = new URLSearchParams(parts.filter(([name, value]) => value !== DEFAULTS[name as keyof View]));
  return query.size > 0 ? `?${query}` : './';
}
