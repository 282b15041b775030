import { readCertificate } from '#certificate';
import { type Address, formatAddress } from '../address.ts';
import { fromBase64 } from '../bytes.ts';
import type { ClientProcess, CloseEvent, TlsEvent } from '../capture/events.ts';
import type { Side } from '../capture/frame.ts';
import type { Recorder } from '../capture/recorder.ts';
import type { AdvertisedBrokers } from '../observer/advertised-brokers.ts';
import { GapTolerantObserver } from '../observer/gap-tolerant-observer.ts';
import type { LargeFrames } from '../observer/observer.ts';
import type { IdentifySecret } from '../sasl/mechanism.ts';
import type { ConnectionMessage, MessageOf } from './messages.ts';
import { classifyTlsError } from './tls-errors.ts';

const MAX_ERROR_LENGTH = 2000;

/** What the connections of one process share. */
export interface HookContext {
  recorder: Recorder;
  identify: IdentifySecret;
  largeFrames?: LargeFrames;
  nextConnection(): number;
  process: ClientProcess;
  advertised: AdvertisedBrokers;
}

type TlsStep = Omit<TlsEvent, 'type' | 'time' | 'connection' | 'leg'>;

function sessionOf(message: MessageOf<'tls-established' | 'tls-failed'>): Partial<TlsStep> {
  const certificates = message.chain?.flatMap((base64) => {
    const der = fromBase64(base64);
    return (der && readCertificate(der)) ?? [];
  });
  return {
    serverName: message.serverName ?? undefined,
    protocol: message.protocol ?? undefined,
    cipher: message.cipher ?? undefined,
    chain: certificates?.length ? certificates : undefined,
    clientCertificate: message.clientCertificate ?? undefined,
  };
}

/** Records one connection that a hook reports from inside the client. */
export class HookedConnection {
  ended = false;
  private readonly context: HookContext;
  private readonly dial: MessageOf<'open'>;
  /** Made once the dial has an outcome, as only then is the client's own address known. */
  private recorded: { connection: number; observer: GapTolerantObserver } | undefined;
  private tls: 'none' | 'handshake' | 'established' | 'failed' = 'none';

  constructor(context: HookContext, dial: MessageOf<'open'>) {
    this.context = context;
    this.dial = dial;
  }

  plaintext(from: Side, bytes: Uint8Array, time: number): void {
    this.open().observer.receive(from, bytes, time);
  }

  receive(message: ConnectionMessage): void {
    const { recorder } = this.context;
    const { time } = message;
    const broker = formatAddress(this.dial);
    const { connection, observer } = this.open(message.type === 'connected' ? message.local : undefined);
    switch (message.type) {
      case 'open':
        break;
      case 'connected':
        recorder.event({
          type: 'connected',
          time,
          connection,
          broker,
          dialled: formatAddress(message.remote),
        });
        break;
      case 'dial-failed': {
        const failure = { code: message.code, message: message.message.slice(0, MAX_ERROR_LENGTH) };
        recorder.event({ type: 'dial-failed', time, connection, broker, dialled: broker, ...failure });
        this.close('client', 'fin', time);
        break;
      }
      case 'tls-started':
        this.tls = 'handshake';
        this.tlsStep(time, { step: 'client-hello', from: 'client', serverName: this.dial.host });
        break;
      case 'tls-established':
        this.tls = 'established';
        this.tlsStep(time, { step: 'established', from: 'client', ...sessionOf(message) });
        break;
      case 'tls-failed':
        this.tlsFailed(message);
        break;
      case 'gap':
        if (message.clientBytes > 0) observer.gap('client', message.clientBytes, 'hook-queue', time);
        if (message.brokerBytes > 0) observer.gap('broker', message.brokerBytes, 'hook-queue', time);
        break;
      case 'close':
        this.close(message.by, message.how, time);
        break;
    }
  }

  close(by: Side, how: CloseEvent['how'], time: number): void {
    if (by === 'broker' && this.tls === 'handshake') {
      const message = 'the broker closed during the handshake';
      this.tlsStep(time, { step: 'failed', from: 'broker', cause: 'closed', message });
    }
    const { observer } = this.open();
    observer.close(by, how, time);
    observer.end(time);
    this.ended = true;
  }

  /** Kaftap stops listening, and the connection goes on without it. */
  leave(time: number): void {
    this.recorded?.observer.end(time);
    this.ended = true;
  }

  private tlsFailed(failed: MessageOf<'tls-failed'>): void {
    const failure = classifyTlsError(`${failed.code ?? ''} ${failed.message}`);
    // A session that ends without close_notify is only a close, which the hook reports as well.
    if (this.tls === 'failed' || (this.tls === 'established' && failure.cause === 'closed')) return;
    this.tls = 'failed';
    const message = failed.message.slice(0, MAX_ERROR_LENGTH);
    this.tlsStep(failed.time, { step: 'failed', ...failure, ...sessionOf(failed), message });
  }

  private tlsStep(time: number, step: TlsStep): void {
    const { connection } = this.open();
    this.context.recorder.event({ type: 'tls', time, connection, leg: 'direct', ...step });
  }

  private open(local?: Address): { connection: number; observer: GapTolerantObserver } {
    if (this.recorded) return this.recorded;
    const { recorder, identify, largeFrames, process, advertised } = this.context;
    const { time, library, midstream } = this.dial;
    const connection = this.context.nextConnection();
    recorder.event({
      type: 'open',
      time,
      connection,
      client: local ? formatAddress(local) : 'localhost:0',
      broker: formatAddress(this.dial),
      nodeId: advertised.nodeAt(this.dial),
      process: { ...process, library: library ?? undefined },
    });
    const observer = new GapTolerantObserver({
      connection,
      recorder,
      identify,
      largeFrames,
      advertised,
      onSkipped: () => {},
    });
    if (midstream) observer.joinAnywhere('the connection was open before Kaftap attached', time);
    this.recorded = { connection, observer };
    return this.recorded;
  }
}
