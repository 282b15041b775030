// Whether a socket is a Kafka client's: by the library that dials it, or by its first bytes.

const LIBRARY = /node_modules[\\/](kafkajs|kafka-node|no-kafka|@platformatic[\\/]kafka)[\\/]/;
/** A Kafka library may fetch a token over HTTP, and that socket is not Kafka's. */
const HTTP = /^node:(_?http|internal\/deps\/undici)|node_modules[\\/]undici[\\/]/;
/** Enough to see past `tls.connect` and a socket factory of the program's own. */
const CALLERS = 8;

/** Size, API key, version, correlation id and the client id's length. */
const HEAD_BYTES = 14;
/** A client opens with one of these: Metadata, SaslHandshake or ApiVersions. */
const OPENING_APIS = [3, 17, 18];
const MAX_API_KEY = 127;
const MAX_VERSION = 31;
const MAX_FIRST_REQUEST_BYTES = 100 * 1024 * 1024;

function callerFiles(): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const trace: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.stackTraceLimit = CALLERS;
    Error.prepareStackTrace = (_error, sites) => sites;
    Error.captureStackTrace(trace, callingLibrary);
    return trace.stack?.map((site) => site.getFileName() ?? '') ?? [];
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

export function callingLibrary(): string | undefined {
  const nearest = callerFiles().find((file) => LIBRARY.test(file) || HTTP.test(file));
  return LIBRARY.exec(nearest ?? '')?.[1]?.replace('\\', '/');
}

/** Undefined until there are enough bytes to tell. */
export function opensAsKafka(bytes: Buffer): boolean | undefined {
  if (bytes.length < HEAD_BYTES) return undefined;
  const size = bytes.readUInt32BE(0) + 4;
  const [apiKey, version, idLength] = [bytes.readUInt16BE(4), bytes.readUInt16BE(6), bytes.readInt16BE(12)];
  const idEnd = HEAD_BYTES + Math.max(0, idLength);
  if (size > MAX_FIRST_REQUEST_BYTES || idLength < -1 || idEnd > size) return false;
  if (apiKey > MAX_API_KEY || version > MAX_VERSION) return false;
  if (bytes.length < idEnd) return undefined;
  const printable = bytes.subarray(HEAD_BYTES, idEnd).every((byte) => byte >= 0x20);
  // Much binary data starts with a size and zeros. PostgreSQL's start-up message even reads as Metadata v0.
  if (idLength > 0) return printable;
  return OPENING_APIS.includes(apiKey);
}
