import type { Routes } from '../http/routes.js';
import type { Report } from '../ids/events.js';
import type { Service } from '../service/service.js';
import { EventMetrics, metricsPage } from './metrics.js';
import { Observer } from './observer.js';
import { pageRoutes } from './page-routes.js';
import { parseKeyQuery, reportStatus } from './report-status.js';

/** The metrics and the status page. Until one of them is asked for, this only counts the events in `report`. */
export function watch(service: Service): { routes: Routes; report: Report } {
  const events = new EventMetrics();
  let current: Observer | undefined;
  const observer = (): Observer => {
    current ??= new Observer(service, () => {
      current = undefined;
    });
    return current;
  };

  const routes: Routes = {
    ...pageRoutes(),
    '/metrics': {
      audience: 'watcher',
      async answer() {
        await observer().freshen();
        return metricsPage(service, events, observer().book);
      },
    },
    '/status.json': {
      audience: 'watcher',
      async answer(query) {
        const status = await reportStatus(observer(), events, parseKeyQuery(query));
        return { type: 'application/json', body: `${JSON.stringify(status)}\n` };
      },
    },
  };
  return { routes, report: (event) => events.record(event) };
}
