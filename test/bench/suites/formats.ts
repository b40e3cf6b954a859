import { overHttp, throughSdk } from '../drivers.js';
import type { Goal, Report } from '../report.js';
import type { Rig } from '../rig.js';

const FORMATTED = [
  { appkey: 'dated', format: 'ORD{yyyy}{MM}{dd}-{seq:12}', timezone: 'Asia/Shanghai' },
  { appkey: 'public', format: 'cus_{base62:8}', scramble: true },
  { appkey: 'card', format: '62{seq:13}{luhn}' },
];

const NEARLY_PLAIN = [{ ratioOf: 'rate', atLeast: 0.85 }] satisfies Goal[];
const TWO_MILLION = [{ figure: 'rate', atLeast: 2_000_000 }] satisfies Goal[];

export async function formats(report: Report, rig: Rig): Promise<void> {
  const regional = [{ appkey: 'regional' }, { appkey: 'regional-scrambled', scramble: true }];
  const whole = [{ appkey: 'plain' }, ...FORMATTED].map((key) => ({ ...key, regional: false }));
  const server = await rig.server(['--datacenter-bits', '1', '--datacenter', '1'], [...whole, ...regional]);
  const http = (name, key, count?) =>
    overHttp(name, server, {
      path: `/api/segment/get/${key}${count ? `?count=${count}` : ''}`,
      ...(count && { idsPerReply: count, connections: 4 }),
    });

  for (const { appkey, format } of FORMATTED) {
    await report.compare(http(`${format}, HTTP`, appkey), http('a plain key', 'plain'), NEARLY_PLAIN);
    const sdk = throughSdk(`${format}, SDK tryNextString`, [server], 'tryNextString', appkey);
    await report.compare(sdk, undefined, TWO_MILLION);
    await report.compare(http(`${format}, HTTP batches of 1000`, appkey, 1_000), undefined, TWO_MILLION);
  }
  await report.compare(http('Regional, HTTP', 'regional'), http('a plain key', 'plain'), NEARLY_PLAIN);
  await report.compare(
    throughSdk('Regional, SDK tryNext', [server], 'tryNext', 'regional'),
    throughSdk('a plain key', [server], 'tryNext', 'plain'),
  );
  const scrambled = throughSdk('Regional and scrambled, SDK tryNext', [server], 'tryNext', 'regional-scrambled');
  await report.compare(scrambled, undefined, TWO_MILLION);
}
