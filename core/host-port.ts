const HOST_PORT = /^(?:\[(?<ipv6>[\da-f:.]+(?:%\w+)?)\]|(?<name>[\w.-]+))(?::(?<port>\d{1,5}))?$/i;
const MAX_PORT = 65_535;

export interface HostPort {
  /** In lower case. An IPv6 address is without its brackets. */
  readonly host: string;
  /** 0 asks a listener for any free port. */
  readonly port: number;
}

/** Reads `host:port` or `[ipv6]:port`. The port may be left out only if there is a default. */
export function parseHostPort(text: string, defaultPort?: number): HostPort | undefined {
  const { ipv6, name, port = defaultPort } = HOST_PORT.exec(text.trim())?.groups ?? {};
  const host = ipv6 ?? name;
  // Digits alone are a port whose host was forgotten.
  if (!host || /^\d+$/.test(host) || !(Number(port) <= MAX_PORT)) return undefined;
  return { host: host.toLowerCase(), port: Number(port) };
}

/** The two together, as gRPC and URLs take them. */
export function addressOf({ host, port }: HostPort): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}
