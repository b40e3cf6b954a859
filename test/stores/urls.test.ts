import { expect, it } from 'vitest';
import { kindOf } from '../../server/stores/kinds.js';
import { targetOf as mysql } from '../../server/stores/mysql/connection.js';
import { targetOf as postgres } from '../../server/stores/postgres/connection.js';
import { targetOf as redis } from '../../server/stores/redis/target.js';

const targetOf = (url: string, tlsCa?: string) => ({ mysql, postgres, redis })[kindOf(url, 'it').name]({ url, tlsCa });

it.each([
  ['mysql://u:p@db/ids', undefined],
  [' MySQL://u:p@db/ids?SSL=True\n', 'host'],
  ['mysql://u:p@db/ids?ssl-mode=REQUIRED', 'nothing'],
  ['mysql://u:p@db/ids?ssl-mode=VERIFY_CA', 'host'],
  ['mysql://u:p@db/ids?ssl={"rejectUnauthorized":true}', 'host'],
  ['mysql://u:p@db/ids?sslaccept=strict&connection_limit=5', 'host'],
  ['mysql+pymysql://u:p@db/ids?charset=utf8mb4', undefined],
  ['jdbc:mysql://db/ids?user=u&password=p&useUnicode=true&characterEncoding=utf8&useSSL=false', undefined],
  ['jdbc:mysql://u:p@db/ids?useSSL=true&requireSSL=false&autoReconnect=true&serverTimezone=GMT%2B8', 'host'],
  ['jdbc:mariadb://u:p@db/ids?sslMode=trust&rewriteBatchedStatements=true', 'nothing'],
  ['postgresql://u:p@db/ids?sslmode=disable', undefined],
  ['postgresql://u:p@db/ids?sslmode=prefer&pgbouncer=true', 'nothing'],
  ['postgres://u:p@db/ids?sslmode=require&sslrootcert=system', 'host'],
  ['jdbc:postgresql://a:1,[::1]:2/ids?user=u&password=p&ssl=true&targetServerType=primary', 'host'],
  ['rediss://u:p@cache', 'host'],
  ['rediss://u:p@cache/0?ssl_cert_reqs=none', 'nothing'],
  ['rediss+sentinel://u:p@a,b/ids', 'host'],
])('takes %j, and of a certificate checks: %s', (url, verify) => {
  const { user, password, tls } = targetOf(url);
  expect([user, password, tls?.verify]).toEqual(['u', 'p', verify]);
});

it('checks the authority whenever one is given', () => {
  expect(targetOf('mysql://db/ids?ssl-mode=REQUIRED', 'PEM').tls).toEqual({ ca: 'PEM', verify: 'authority' });
  expect(targetOf('mysql://db/ids', 'PEM').tls).toEqual({ ca: 'PEM', verify: 'host' });
});

it.each([
  ['mysql://u:sesame@db/ids?useSSL=false&sslMode=REQUIRED', /turns TLS off/],
  ['mysql://u:sesame@db/ids?ssl=true&ssl=false', /ssl twice/],
  ['mysql://u:sesame@db/ids?ssl-mode=sesame', /one of disabled/],
  ['mysql://u:sesame@db/ids?trustCertificateKeyStoreUrl=file:ca.jks', /"trustCertificateKeyStoreUrl"/],
  ['mysql://u:sesame@a,b/ids', /looks like/],
  ['mysql://u:1?sesame@db/ids', /percent-encoded/],
  ['mysql+ssl://u:sesame@db/ids', /looks like/],
  ['postgres://u:sesame@db/ids?sslcert=client.pem', /"sslcert"/],
  ['postgres://u:sesame@db/ids?sslrootcert=absent.pem', /cannot be read/],
  ['rediss://:sesame@cache?ssl=false', /turns TLS off/],
  ['redis+sentinel://:sesame@a,b', /primary-name/],
])('refuses %j, without showing the password', (url, reason) => {
  expect(() => targetOf(url)).toThrow(reason);
  expect(() => targetOf(url)).not.toThrow(/sesame/);
});
