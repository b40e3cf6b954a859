import { morph } from './morph.js';

export type Tone = 'good' | 'warn' | 'bad' | '';
export type Child = Node | string | false | undefined;

const SVG = 'http://www.w3.org/2000/svg';
/** A plot with few points starts at the right, rather than stretch them. */
const LEAST_PLOT_STEPS = 15;

/** A string child becomes a text node, so users' text is never parsed as markup. */
export function element(tag: string, className: string, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function fill(id: string, ...children: Child[]): void {
  morph(byId(id), [...element('div', '', ...children).childNodes]);
}

/** Lets `fill` know an element again, wherever it has moved among its siblings. */
export function keyed(key: string, made: HTMLElement): HTMLElement {
  made.dataset.key = key;
  return made;
}

export function link(address: string, text: string): HTMLElement {
  const made = element('a', '', text);
  made.setAttribute('href', address);
  return made;
}

export function badge(tone: Tone, text: string): HTMLElement {
  return element('span', `badge ${tone}`, text);
}

/** One entry of a `<dl>`. */
export function fact(term: string, value: string, note?: string): HTMLElement {
  return element('div', '', element('dt', '', term), element('dd', '', value, note && element('small', '', note)));
}

export function gauge(share: number, label: string, title: string): HTMLElement {
  const level = element('div', '');
  level.style.width = `${share * 100}%`;
  const made = element('div', 'gauge', element('div', 'track', level), element('small', '', label));
  made.title = title;
  return made;
}

/** Rates from zero up, the latest at the right. */
export function plot(rates: number[]): Element {
  const svg = document.createElementNS(SVG, 'svg');
  const steps = Math.max(LEAST_PLOT_STEPS, rates.length - 1);
  svg.setAttribute('viewBox', `0 0 ${steps} 1`);
  svg.setAttribute('preserveAspectRatio', 'none');
  svg.setAttribute('aria-hidden', 'true');
  const left = steps - rates.length + 1;
  const peak = Math.max(...rates) || 1;
  const line = rates.map((rate, at) => `${left + at},${(1 - rate / peak).toFixed(3)}`).join(' ');
  for (const [shape, points] of Object.entries({ polygon: `${left},1 ${line} ${steps},1`, polyline: line })) {
    svg.appendChild(document.createElementNS(SVG, shape)).setAttribute('points', points);
  }
  return svg;
}

/** Fetches from the page's own server. It fails with a message that is fit to show. */
export async function ask<T>(path: string, query: Record<string, string>): Promise<T> {
  // Unlike the document's base address, `location` has no user and password in it, which `fetch` would refuse.
  const url = new URL(`${path}?${new URLSearchParams(query)}`, location.href);
  const response = await fetch(url, { signal: AbortSignal.timeout(5_000) }).catch(() => {
    throw new Error('the server does not answer');
  });
  if (response.ok) return (await response.json()) as T;
  const ours = /^[A-Z_]+: (.*)/.exec(await response.text());
  throw new Error(ours?.[1] ?? `the reply was HTTP ${response.status}`);
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}
