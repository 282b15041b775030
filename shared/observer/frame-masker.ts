import { type Frame, LABEL, type Side, senderOf } from '../capture/frame.ts';
import { knownLayout } from '../capture/frame-layout.ts';
import { findTokenText, shifted } from '../masking/mask.ts';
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
import type { Layout } from '../protocol/layout.ts';
import { SIZE_PREFIX } from '../protocol/reader.ts';
import {
  CLIENT_ID_AT,
  expectsNoResponse,
  headerEnd,
  isRequest,
  RESPONSE_BODY_AT,
} from '../protocol/request-head.ts';
import { apiName, findLayout } from '../protocol/schemas.ts';
import { asText } from '../protocol/value.ts';
import { type Login, startsRawSasl } from './login.ts';
import { identifyRequest, type PendingRequest } from './pending-requests.ts';

/**
 * Labels and masks each whole frame of one connection, and reports it to the login. A frame comes in with its
 * bytes as received and leaves with none that are secret. Ordinary frames are not decoded.
 */
export class FrameMasker {
  private readonly login: Login;

  constructor(login: Login) {
    this.login = login;
  }

  /** Returns the request to await an answer to, if the frame is one. */
  request(frame: Frame): PendingRequest | undefined {
    const { bytes } = frame;
    if (this.login.clientFrameIsRawToken(bytes)) {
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

  /** `frame` has been through `identifyResponse`. */
  response(frame: Frame, request: PendingRequest): void {
    const layout = knownLayout(frame.apiKey, frame.version, 'response');
    if (!layout) this.unknown(frame, RESPONSE_BODY_AT);
    else if (isLoginApi(frame.apiKey)) this.loginResponse(frame, layout);
    else this.ordinaryResponse(frame, layout, request);
  }

  rawToken(frame: Frame, from: Side): void {
    frame.apiKey = API.SaslAuthenticate;
    frame.labels |= LABEL['raw-sasl'];
    this.token(frame, from, frame.bytes.subarray(SIZE_PREFIX), SIZE_PREFIX);
  }

  /** Every token passes through here, whether raw or inside a SaslAuthenticate. */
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
      this.login.begin(asText(read?.message.body.Mechanism), startsRawSasl(frame.version));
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
    login.ordinaryRequest();
  }

  private ordinaryResponse(frame: Frame, layout: Layout, request: PendingRequest): void {
    const { login } = this;
    const fields = request.metadataLog ? METADATA_LOG_FIELDS : secretFieldsOf(frame.apiKey, 'response');
    this.maskOrdinary(frame, layout, fields, request.secrets);
    if (login.established) return;
    const verdict = login.ordinaryResponse(frame.bytes, layout);
    if (verdict) note(frame, { login: verdict });
  }

  /** Masks `fields`, and any of the `quotable` secrets that an error message repeats. Returns the frame's own secrets. */
  private maskOrdinary(
    frame: Frame,
    layout: Layout,
    fields: readonly string[] | undefined,
    quotable: readonly string[] | undefined,
  ): string[] | undefined {
    if (this.login.hidesToken(senderOf(frame), frame.apiKey, frame.bytes)) {
      maskWhole(frame, 'The frame holds a login token where none belongs');
      return undefined;
    }
    if (!fields && !quotable?.length) {
      // With a damaged size, an ordinary frame would take in a login frame behind it.
      const { usesSasl, established } = this.login;
      if (usesSasl || !established) maskUnexplained(frame, layout, usesSasl);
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
    const { usesSasl, established } = this.login;
    const settled = !usesSasl && (established || apiKey === API.ApiVersions);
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
