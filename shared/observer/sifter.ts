import { int32At } from '../bytes.ts';
import type { Side } from '../capture/frame.ts';
import type { Sieve } from '../capture/recorder.ts';
import { fetchesMetadataLog } from '../masking/secret-fields.ts';
import { API } from '../protocol/api-keys.ts';
import {
  expectsNoResponse,
  headerEnd,
  isRequest,
  RESPONSE_BODY_AT,
  RESPONSE_CORRELATION_AT,
} from '../protocol/request-head.ts';
import { findLayout } from '../protocol/schemas.ts';
import type { Login } from './login.ts';
import { type PendingRequests, readRequestHead } from './pending-requests.ts';

/** Offers a connection's frames to a sieve once its login is over, and pairs those that are passed over. */
export class Sifter {
  private readonly connection: number;
  private readonly sieve: Sieve;
  private readonly login: Login;
  private readonly pending: PendingRequests;

  constructor(connection: number, sieve: Sieve, login: Login, pending: PendingRequests) {
    this.connection = connection;
    this.sieve = sieve;
    this.login = login;
    this.pending = pending;
  }

  /** `incomplete` says that bytes were lost earlier, so the frame may not be what its head says. */
  passesOver(from: Side, bytes: Uint8Array, time: number, incomplete: boolean): boolean {
    if (!this.login.established) return false;
    if (from === 'broker') return this.response(bytes, time);
    return (!incomplete || isRequest(bytes)) && this.request(bytes, time);
  }

  private request(bytes: Uint8Array, time: number): boolean {
    const end = headerEnd(bytes);
    if (end < 0) return false;
    const request = readRequestHead(bytes);
    const { apiKey } = request;
    const layout = findLayout(apiKey, request.version, 'request');
    if (!layout || (apiKey === API.Produce && expectsNoResponse(bytes, layout, end))) return false;
    request.id = this.sieve.passOver({
      connection: this.connection,
      time,
      direction: 'request',
      bytes,
      request,
    });
    if (request.id === 0) return false;
    if (apiKey === API.Fetch) request.metadataLog = fetchesMetadataLog(bytes, layout);
    this.pending.add(request);
    return true;
  }

  private response(bytes: Uint8Array, time: number): boolean {
    const request = this.pending.oldest;
    if (bytes.length < RESPONSE_BODY_AT || request?.correlationId !== int32At(bytes, RESPONSE_CORRELATION_AT))
      return false;
    if (
      this.sieve.passOver({ connection: this.connection, time, direction: 'response', bytes, request }) === 0
    )
      return false;
    this.pending.settle(request);
    return true;
  }
}
