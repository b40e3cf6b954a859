type Values = Record<string, string>;

/** Such as `step 1000 -> 5000, disabled false -> true`. */
export function textOfValues({ before, after }: { before: Values; after: Values }): string {
  const shown = (value = ''): string => (/^[^\s,"]+$/.test(value) ? value : JSON.stringify(value));
  return Object.keys({ ...before, ...after })
    .map((name) => `${name} ${name in before ? `${shown(before[name])} -> ` : ''}${shown(after[name])}`)
    .join(', ');
}
