import { type ChannelInterface, connectivityState } from '@grpc/grpc-js';
import { systemClock } from '../core/clock.js';

const LEAST_PATIENCE_MS = 10_000;
/** A silent peer keeps the socket of every channel that is given up, so renewals thin out as an outage goes on. */
const PATIENCE_PER_OUTAGE = 0.1;

type Args<Method extends keyof ChannelInterface> = Parameters<ChannelInterface[Method]>;

/**
 * A channel that starts afresh when it has not connected for long. grpc-js has no time limit for a handshake, so
 * a peer that accepts a connection and then vanishes would otherwise cut this client off from its address for good.
 */
export class RenewedChannel implements ChannelInterface {
  private current: ChannelInterface;
  private outage: { sinceMs: number; renewAtMs: number } | undefined;

  constructor(private readonly open: () => ChannelInterface) {
    this.current = open();
  }

  createCall(...args: Args<'createCall'>): ReturnType<ChannelInterface['createCall']> {
    this.renewIfStuck();
    return this.current.createCall(...args);
  }

  getConnectivityState(tryToConnect: boolean): connectivityState {
    return this.current.getConnectivityState(tryToConnect);
  }

  watchConnectivityState(...args: Args<'watchConnectivityState'>): void {
    this.current.watchConnectivityState(...args);
  }

  getTarget(): string {
    return this.current.getTarget();
  }

  getChannelzRef(): ReturnType<ChannelInterface['getChannelzRef']> {
    return this.current.getChannelzRef();
  }

  close(): void {
    this.current.close();
  }

  private renewIfStuck(): void {
    const state = this.getConnectivityState(false);
    if (state !== connectivityState.CONNECTING && state !== connectivityState.TRANSIENT_FAILURE) {
      this.outage = undefined;
      return;
    }
    const nowMs = systemClock.monotonicMs();
    this.outage ??= { sinceMs: nowMs, renewAtMs: nowMs + LEAST_PATIENCE_MS };
    if (nowMs < this.outage.renewAtMs) return;
    this.outage.renewAtMs = nowMs + Math.max(LEAST_PATIENCE_MS, PATIENCE_PER_OUTAGE * (nowMs - this.outage.sinceMs));
    this.current.close();
    this.current = this.open();
  }
}
