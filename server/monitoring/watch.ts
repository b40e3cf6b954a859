import type { Routes } from '../http/routes.js';
import type { Report } from '../ids/events.js';
import { EventMetrics, metricsPage } from './metrics.js';
import type { Observer } from './observer.js';
import { pageRoutes } from './page-routes.js';
import { parseKeyQuery, reportStatus } from './report-status.js';

/** The metrics and the status page. */
export function watch(observer: Observer): { routes: Routes; report: Report } {
  const events = new EventMetrics(observer.service);
  const routes: Routes = {
    ...pageRoutes(),
    '/metrics': { audience: 'watcher', answer: () => metricsPage(observer, events) },
    '/status.json': {
      audience: 'watcher',
      async answer(query) {
        const status = await reportStatus(observer, events, parseKeyQuery(query));
        return { type: 'application/json', body: `${JSON.stringify(status)}\n` };
      },
    },
  };
  return { routes, report: (event) => events.record(event) };
}
