// Every call that a window may make, with the shape of its arguments. A front passes on nothing else.

import * as z from 'zod/mini';
import type { RowQuery } from '../describe/rows.ts';
import { diffQuery } from '../diff/result.ts';
import { proxyOptions } from '../options/proxy-options.ts';
import { checkOptions } from './check.ts';
import { checkRequest } from './check-calls.ts';
import { registrySettings, schemaFile, topicFormat } from './decoding.ts';
import type { EngineApi } from './engine.ts';
import { EXPORT_FORMS, type ExportRequest } from './export.ts';
import { type HostApi, MENU_NAMES } from './host.ts';
import { runRequest } from './run.ts';
import { setUp } from './set-ups.ts';
import { TLS_FILE_NAMES, tlsFiles } from './tls-files.ts';

/** Makes the compiler ask for a line here when an API gains a method, or an object a key. */
type Calls<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => unknown ? z.ZodMiniType<Args> : never;
};
type Shape<Value> = Record<keyof Value, z.ZodMiniType>;

const none = z.tuple([]);
const natural = z.int().check(z.nonnegative());
const text = z.string();
const capture = z.nullable(natural);

const rowQuery = z.strictObject({
  connection: z.optional(natural),
  client: z.optional(text),
  filter: z.optional(text),
  from: z.optional(natural),
  until: z.optional(natural),
} satisfies Shape<RowQuery>);

const recordPlace = z.strictObject({ row: natural, line: natural });

const exportRequest = z.strictObject({
  form: z.enum(EXPORT_FORMS),
  part: z.pick(rowQuery, { connection: true, client: true, filter: true }),
  anonymize: z.boolean(),
  records: z.optional(z.boolean()),
  keepUsers: z.optional(z.boolean()),
} satisfies Shape<ExportRequest>);

const menuEntry = z.strictObject({
  id: text,
  title: text,
  menu: z.enum(MENU_NAMES),
  shortcut: z.optional(text),
  enabled: z.boolean(),
});

export const ENGINE_CALLS: Calls<EngineApi> = {
  nextStatus: z.tuple([z.int()]),
  settledStatus: none,
  startProxy: z.tuple([z.strictObject(proxyOptions.shape), tlsFiles, capture]),
  changeOptions: z.tuple([
    z.strictObject(proxyOptions.shape),
    tlsFiles,
    z.array(z.enum(TLS_FILE_NAMES)),
    capture,
  ]),
  clientSetup: none,
  startDemo: z.tuple([capture]),
  stopProxy: z.tuple([capture]),
  closeCapture: z.tuple([capture]),
  runOutput: none,
  stopCommand: z.tuple([capture]),
  runAgain: z.tuple([capture]),
  checkReport: none,
  cancelCheck: z.tuple([capture]),
  rows: z.tuple([rowQuery, z.int(), natural]),
  position: z.tuple([rowQuery, natural]),
  errorRow: z.tuple([rowQuery, z.nullable(natural), z.literal([1, -1])]),
  rowOfFrame: z.tuple([natural]),
  rowDetail: z.tuple([natural]),
  rowJson: z.tuple([natural]),
  frameBytes: z.tuple([natural, z.enum(['received', 'forwarded']), natural, natural]),
  records: z.tuple([natural, natural, natural]),
  recordDetail: z.tuple([natural, natural]),
  payloadText: z.tuple([natural, natural, z.union([z.enum(['key', 'value']), natural]), text]),
  recordList: z.tuple([rowQuery, z.int(), natural]),
  foundRecord: z.tuple([recordPlace]),
  followRecord: z.tuple([recordPlace]),
  recordsJson: z.tuple([rowQuery]),
  decoding: none,
  setRegistry: z.tuple([z.nullable(registrySettings)]),
  addSchemaFiles: z.tuple([z.array(schemaFile)]),
  removeSchemaFiles: none,
  setTopicFormat: z.tuple([topicFormat]),
  groupBlobs: z.tuple([natural]),
  filterValues: none,
  rowTerms: z.tuple([natural]),
  fieldTerms: z.tuple([natural, natural, natural]),
  startAttempt: none,
  clients: z.tuple([z.optional(natural)]),
  diagnosis: z.tuple([z.optional(natural)]),
  groups: none,
  groupTimeline: z.tuple([text]),
  handshake: z.tuple([natural]),
  diff: z.tuple([diffQuery]),
  diffChoices: none,
  diffSuggestion: z.tuple([z.nullable(natural)]),
  closeOtherCapture: z.tuple([capture]),
  traffic: z.tuple([natural]),
  topicTraffic: z.tuple([natural]),
  versions: z.tuple([z.nullable(text)]),
  setCap: z.tuple([natural, text, capture]),
  setFaults: z.tuple([z.array(z.strictObject({ rule: text, on: z.boolean() })), capture]),
  faultsFor: z.tuple([natural]),
  exportPreview: z.tuple([exportRequest]),
  shareFinding: z.tuple([
    z.strictObject({ rule: text, connections: z.array(natural), frames: z.array(natural) }),
  ]),
};

export const HOST_CALLS: Calls<HostApi> = {
  chooseAndOpen: z.tuple([capture]),
  chooseKeyLog: z.tuple([capture]),
  chooseOtherCapture: z.tuple([capture]),
  chooseAndSave: z.tuple([capture]),
  chooseSaveAndStop: z.tuple([capture]),
  chooseAndExport: z.tuple([exportRequest, capture]),
  chooseAndExportRecords: z.tuple([rowQuery, capture]),
  openDropped: z.tuple([capture]),
  keptCaptures: none,
  openKept: z.tuple([natural, capture]),
  recentTargets: none,
  rememberTarget: z.tuple([text]),
  setUps: none,
  saveSetUp: z.tuple([z.nullable(text), setUp]),
  removeSetUp: z.tuple([text]),
  copyText: z.tuple([text]),
  setMenu: z.tuple([z.array(menuEntry)]),
  takeLaunchRefusal: none,
  askAndRun: z.tuple([runRequest, capture]),
  listJvms: none,
  chooseFolder: none,
  chooseConfig: none,
  chooseRegistryConfig: none,
  rereadConfig: z.tuple([natural]),
  proxyHasTlsOf: z.tuple([natural]),
  completeConfig: z.tuple([natural, text, z.record(text, text)]),
  chooseJaasFile: z.tuple([natural]),
  startProxyWith: z.tuple([natural, proxyOptions, tlsFiles, capture]),
  startCheck: z.tuple([checkRequest, capture]),
  profileNames: none,
  saveProfile: z.tuple([text, checkOptions, z.nullable(natural)]),
  openProfile: z.tuple([text]),
  removeProfile: z.tuple([text]),
  restoreProfile: z.tuple([text]),
};
