import { readFile } from 'node:fs/promises';
import type { Route, Routes } from '../http/routes.js';

/** The modules in page/ that the browser loads. */
const SCRIPTS = [
  'main',
  'decoder',
  'elements',
  'format',
  'key-table',
  'key-view',
  'morph',
  'panels',
  'server-table',
  'token-table',
  'verdict',
  'view',
];

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With this the browser itself refuses to parse a string as markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];
const HEADERS = {
  'Content-Security-Policy': POLICY.join('; '),
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
};

/** The status page's own files. They hold no figures: the page fetches those from `/status.json`. */
export function pageRoutes(): Routes {
  return {
    '/': file('text/html', 'index.html'),
    '/page/style.css': file('text/css', 'style.css'),
    '/page/icon.svg': file('image/svg+xml', 'icon.svg'),
    ...Object.fromEntries(SCRIPTS.map((name) => [`/page/${name}.js`, file('text/javascript', `${name}.js`)])),
  };
}

function file(type: string, name: string): Route {
  return {
    audience: 'watcher',
    answer: async () => ({
      type: `${type}; charset=utf-8`,
      body: await readFile(new URL(`page/${name}`, import.meta.url)),
      headers: HEADERS,
    }),
  };
}
