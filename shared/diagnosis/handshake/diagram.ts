import type { Side } from '../../capture/frame.ts';
import type { Verdict } from '../connections.ts';
import type { Finding, StageName } from '../findings.ts';

export interface Stage {
  name: StageName;
  /** `skipped`: not part of this connection. `unknown`: encrypted, missing from the capture, or not settled. */
  state: 'passed' | 'failed' | 'not-reached' | 'skipped' | 'unknown';
  /** Such as "TLSv1.3", "SCRAM-SHA-512" or "not asked". */
  note: string;
}

export interface StepField {
  name: string;
  value: string;
  /** What the field is for, or what its value means: "same secret as on connection 4". */
  note?: string;
  tone?: 'ok' | 'error' | 'masked';
}

export interface HandshakeStep {
  /** The step's row in the frame list, which leads to its bytes. */
  row: number;
  /** The frame's id; null for a close or a TLS step. */
  frame: number | null;
  /** Milliseconds since the connection opened. */
  at: number;
  from: Side | 'kaftap';
  /** Such as "Client final" or "Broker closed (FIN) without a reply". */
  title: string;
  /** A short second line: "nonce matches", "expected: the server's signature". */
  detail: string;
  /** What the step is for, in a sentence. */
  explanation: string;
  fields: StepField[];
  tone: 'plain' | 'ok' | 'failed';
  /** Part of a legacy raw SASL stretch. */
  raw: boolean;
  reauth: boolean;
  close: boolean;
  /** Frames of this connection between the previous step and this one, which are not drawn. */
  skipped: number;
}

/** How one connection began and ended. All its text is printable. */
export interface Handshake {
  connection: number;
  /** The client id, or the client's host when it sent none. */
  client: string;
  /** Such as "Java 4.4.0", where the wire tells. */
  software: string | null;
  /** The client's process, where a hook tells. */
  process: string | null;
  /** The broker's own address. */
  broker: string;
  /** Such as "SCRAM-SHA-512 as orders, legacy raw". */
  summary: string;
  /** Each side's transport, such as "plaintext" or "TLSv1.3". Empty if that did not show. */
  transport: { client: string; broker: string };
  open: boolean;
  verdict: Verdict;
  findings: Finding[];
  stages: Stage[];
  steps: HandshakeStep[];
}
