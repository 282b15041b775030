import { int16At, int32At } from '../bytes.ts';
import { type Frame, LABEL, type Side } from '../capture/frame.ts';
import { knownLayout } from '../capture/frame-layout.ts';
import { MAX_FRAME_BYTES, MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import { endsLikePlainToken, findTokenText, shifted } from '../masking/mask.ts';
import {
  findToken,
  mask,
  maskEchoes,
  maskFields,
  maskRest,
  maskUnexplained,
  maskWhole,
  note,
  readCarrier,
} from '../masking/mask-frame.ts';
import { fetchesMetadataLog, METADATA_LOG_FIELDS, secretFieldsOf } from '../masking/secret-fields.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import { ERROR } from '../protocol/error-codes.ts';
import { findErrors } from '../protocol/errors.ts';
import type { Layout } from '../protocol/layout.ts';
import { readMessage, SIZE_PREFIX } from '../protocol/reader.ts';
import {
  CLIENT_ID_AT,
  expectsNoResponse,
  headerEnd,
  isRequest,
  KEY_AT,
  REQUEST_CORRELATION_AT,
  RESPONSE_BODY_AT,
  RESPONSE_CORRELATION_AT,
  VERSION_AT,
} from '../protocol/request-head.ts';
import { apiName, findLayout } from '../protocol/schemas.ts';
import { asText } from '../protocol/value.ts';
import { isKerberosToken } from '../sasl/gssapi.ts';
import type { IdentifySecret } from '../sasl/mechanism.ts';
import { Login } from './login.ts';
import { type PendingRequest, PendingRequests } from './pending-requests.ts';

/** Names a frame by its first twelve bytes, and returns what to remember of it. */
export function identifyRequest(frame: Frame, head: Uint8Array): PendingRequest {
  const correlationId = int32At(head, REQUEST_CORRELATION_AT);
  frame.apiKey = int16At(head, KEY_AT);
  frame.version = int16At(head, VERSION_AT);
  frame.correlationId = correlationId;
  const { apiKey, version } = frame;
  return { id: 0, apiKey, version, correlationId, held: false, secrets: undefined, metadataLog: false };
}

export function identifyResponse(frame: Frame, head: Uint8Array, request: PendingRequest): void {
  frame.apiKey = request.apiKey;
  frame.correlationId = request.correlationId;
  frame.requestId = request.id;
  // A broker refuses a too-new ApiVersions in the form of v0, the only one that every client can read.
  const refused =
    request.apiKey === API.ApiVersions && int16At(head, RESPONSE_BODY_AT) === ERROR.UNSUPPORTED_VERSION;
  frame.version = refused ? 0 : request.version;
}

/**
 * Says what each whole frame of one connection is, and masks it. A frame comes in with its bytes as
 * received and leaves with none that are secret. Ordinary frames are not decoded.
 */
export class Annotator {
  readonly login: Login;
  readonly pending = new PendingRequests();
  /** The id of the last bare token from the client, which the broker's next one answers. */
  rawRequestId = 0;

  private first = true;

  constructor(identify: IdentifySecret) {
    this.login = new Login(identify);
  }

  /** Ordinary traffic may still be in flight around a re-authentication, and keeps the ordinary limit. */
  frameLimit(from: Side): number {
    const { login } = this;
    if (!login.underWay) return MAX_FRAME_BYTES;
    const { oldest } = this.pending;
    const ordinary = from === 'client' ? login.reauth && !login.raw : oldest && !isLoginApi(oldest.apiKey);
    return ordinary ? MAX_FRAME_BYTES : MAX_LOGIN_FRAME_BYTES;
  }

  /** Returns the request to await an answer to, if the frame is one. */
  request(frame: Frame): PendingRequest | undefined {
    const { bytes } = frame;
    if (this.isRawToken(bytes)) {
      this.rawToken(frame, 'client');
      return undefined;
    }
    const end = headerEnd(bytes);
    if (end < 0) {
      maskWhole(frame, 'The frame does not start with a Kafka request header');
      return undefined;
    }
    const request = identifyRequest(frame, bytes);
    const layout = findLayout(frame.apiKey, frame.version, 'request');
    if (isLoginApi(frame.apiKey)) this.loginRequest(frame, layout);
    else if (layout) this.ordinaryRequest(frame, layout, request, end);
    else this.unknown(frame, end);
    return request;
  }

  /** The request that the broker's next frame answers, given its first eight bytes. */
  requestFor(head: Uint8Array): PendingRequest | undefined {
    if (this.login.awaitsRawToken || head.length < RESPONSE_BODY_AT) return undefined;
    return this.pending.find(int32At(head, RESPONSE_CORRELATION_AT));
  }

  /** `frame` has been through `identifyResponse` if there is a request. */
  response(frame: Frame, request: PendingRequest | undefined): void {
    if (!request) {
      if (this.login.allowsRawToken) this.rawToken(frame, 'broker');
      else maskWhole(frame, 'The frame answers no request that was seen');
      return;
    }
    this.pending.settle(request);
    const layout = knownLayout(frame.apiKey, frame.version, 'response');
    if (!layout) this.unknown(frame, RESPONSE_BODY_AT);
    else if (isLoginApi(frame.apiKey)) this.loginResponse(frame, layout);
    else this.ordinaryResponse(frame, layout, request);
  }

  /** Amid a login, a damaged size or API key can make a token the content of an ordinary frame. */
  hidesToken({ apiKey, direction, bytes }: Frame): boolean {
    const { usesSasl, phase, reauth } = this.login;
    if (!usesSasl && apiKey !== API.ApiVersions) return false;
    // Records, which may hold any text, are still in flight when a re-authentication begins.
    if (phase === 'established' || (reauth && phase === 'handshake')) return false;
    if (direction === 'request' && this.login.awaitsPassword && endsLikePlainToken(bytes)) return true;
    return bytes.length <= MAX_LOGIN_FRAME_BYTES && findTokenText(bytes).length > 0;
  }

  private isRawToken(bytes: Uint8Array): boolean {
    const { login, first } = this;
    this.first = false;
    if (first && isKerberosToken(bytes.subarray(SIZE_PREFIX))) {
      login.begin('GSSAPI', true);
      login.handshakeAccepted();
    }
    // A client that missed a refusal, or mistook the framing, sends requests where tokens are due, and the reverse.
    if (!login.exchanging || isRequest(bytes)) return false;
    return login.raw || (headerEnd(bytes) < 0 && login.understands(bytes.subarray(SIZE_PREFIX)));
  }

  private rawToken(frame: Frame, from: Side): void {
    frame.apiKey = API.SaslAuthenticate;
    frame.labels |= LABEL['raw-sasl'];
    if (from === 'broker') frame.requestId = this.rawRequestId;
    this.token(frame, from, frame.bytes.subarray(SIZE_PREFIX), SIZE_PREFIX);
  }

  /** The one path of every token, raw or wrapped. */
  private token(frame: Frame, from: Side, token: Uint8Array, start: number): void {
    const { sasl, secrets, login } = this.login.token(token, from, (frame.labels & LABEL['raw-sasl']) !== 0);
    if (this.login.reauth) frame.labels |= LABEL.reauth;
    note(frame, { sasl, login });
    mask(frame, shifted(secrets, start));
  }

  private loginRequest(frame: Frame, layout: Layout | undefined): void {
    const read = layout && readCarrier(frame, layout);
    if (!layout) this.unknown(frame, headerEnd(frame.bytes));
    if (frame.apiKey === API.SaslHandshake) {
      this.login.begin(asText(read?.message.body.Mechanism), frame.version === 0);
      if (this.login.reauth) frame.labels |= LABEL.reauth;
    } else if (read) {
      const { token, start } = findToken(read.spans);
      this.token(frame, 'client', token, start);
    }
  }

  private loginResponse(frame: Frame, layout: Layout): void {
    const { login } = this;
    if (login.reauth) frame.labels |= LABEL.reauth;
    const read = readCarrier(frame, layout);
    if (!read) return;
    maskEchoes(frame, read.spans, login.secrets);
    const handshake = frame.apiKey === API.SaslHandshake;
    if (read.message.body.ErrorCode !== 0) {
      const refusal = login.refuse();
      note(frame, handshake ? { login: refusal.login } : refusal);
      maskFields(frame, read.spans, ['AuthBytes']);
    } else if (handshake) {
      login.handshakeAccepted();
    } else {
      const { token, start } = findToken(read.spans);
      this.token(frame, 'broker', token, start);
    }
  }

  private ordinaryRequest(frame: Frame, layout: Layout, request: PendingRequest, end: number): void {
    const { apiKey, bytes } = frame;
    if (apiKey === API.Produce && expectsNoResponse(bytes, layout, end))
      frame.labels |= LABEL['no-response-expected'];
    if (apiKey === API.Fetch) request.metadataLog = fetchesMetadataLog(bytes, layout);
    const { login } = this;
    if (login.underWay && !isRequest(bytes)) readCarrier(frame, layout);
    else request.secrets = this.maskOrdinary(frame, layout, secretFieldsOf(apiKey, 'request'), undefined);
    if (login.exchanging) login.ordinaryRequest();
  }

  private ordinaryResponse(frame: Frame, layout: Layout, request: PendingRequest): void {
    const { login } = this;
    const fields = request.metadataLog ? METADATA_LOG_FIELDS : secretFieldsOf(frame.apiKey, 'response');
    this.maskOrdinary(frame, layout, fields, request.secrets);
    if (login.phase === 'established' || (login.phase === 'opening' && frame.apiKey === API.ApiVersions))
      return;
    const errors =
      login.phase === 'unconfirmed' ? findErrors(readMessage(frame.bytes, layout).body, layout.body) : [];
    const verdict = login.ordinaryResponse(errors.some(({ code }) => code === ERROR.ILLEGAL_SASL_STATE));
    if (verdict) note(frame, { login: verdict });
  }

  /** Returns the secrets that the frame held. */
  private maskOrdinary(
    frame: Frame,
    layout: Layout,
    fields: readonly string[] | undefined,
    quotable: readonly string[] | undefined,
  ): string[] | undefined {
    if (this.hidesToken(frame)) {
      maskWhole(frame, 'The frame holds a login token where none belongs');
      return undefined;
    }
    if (!fields && !quotable?.length) {
      // With a damaged size, an ordinary frame would take in a login frame behind it.
      const { usesSasl, phase } = this.login;
      if (usesSasl || phase !== 'established') maskUnexplained(frame, layout, usesSasl);
      return undefined;
    }
    const spans = readCarrier(frame, layout)?.spans ?? [];
    maskEchoes(frame, spans, quotable ?? []);
    return maskFields(frame, spans, fields ?? []);
  }

  /** The body is kept for a later decoder, unless it could be a secret. */
  private unknown(frame: Frame, bodyStart: number): void {
    const { apiKey, version, direction } = frame;
    frame.labels |= LABEL['unknown-api'];
    const { usesSasl, phase } = this.login;
    const settled = !usesSasl && (phase === 'established' || apiKey === API.ApiVersions);
    if (settled && !secretFieldsOf(apiKey, direction)) return;
    // With a damaged header, a token can pass for the client id.
    const clientId = frame.bytes.subarray(CLIENT_ID_AT + 2, bodyStart);
    maskRest(
      frame,
      clientId.includes(0) || findTokenText(clientId).length > 0 ? SIZE_PREFIX : bodyStart,
      0,
      `Kaftap does not know ${apiName(apiKey)} v${version}, and it could hold a secret`,
    );
  }
}
