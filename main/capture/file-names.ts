// Other programs choose how to read a file by its extension, so nothing is written under another format's.
import { extname } from 'node:path';
import { EXPORT_FORMS, type ExportForm } from '../../shared/api/export.ts';
import { UserError } from '../../shared/user-error.ts';

const PACKETS = /^(pcap|cap)$/;
const COMPRESSED = /^(gz|tgz|zip|zst|xz|bz2|lz4|7z|tar)$/;
const OTHER = /^(htm|markdown|json|jsonl|ndjson|csv|txt|pdf|har|xml)$/;

/** Any name without the ending of a known format will do. */
export function refuseMisleadingName(path: string, form: ExportForm | 'jsonl'): void {
  const ending = extname(path).slice(1).toLowerCase();
  const meant = PACKETS.test(ending) ? 'pcapng' : EXPORT_FORMS.find((each) => each === ending);
  if (ending === form || !(meant || COMPRESSED.test(ending) || OTHER.test(ending))) return;
  if ((form === 'html' && ending === 'htm') || (form === 'md' && /^(markdown|txt)$/.test(ending))) return;
  if (form === 'jsonl' && /^(ndjson|txt)$/.test(ending)) return;
  const what = form === 'kaftap' ? "in Kaftap's own format" : `in the .${form} format`;
  let then = '';
  if (COMPRESSED.test(ending)) then = ', and compress it afterwards';
  else if (meant && form === 'kaftap') then = `, then export that to .${meant}`;
  throw new UserError(`${path} would be ${what}, not a .${ending} file: end the name in .${form}${then}`);
}
