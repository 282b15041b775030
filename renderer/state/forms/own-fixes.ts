// Turns the options of Kaftap's own that a finding's fix names into actions on the capture's proxy.
import type { TlsFileOption } from '../../../shared/api/tls-files.ts';
import type { KaftapSetting, Phrase } from '../../../shared/options/phrase.ts';
import { OPTIONS, type OptionName, type ProxySetup } from '../../../shared/options/proxy-options.ts';
import { applyEdit, beginEdit } from './proxy-actions.ts';
import { editForm, fillForm, useStart } from './proxy-form.ts';
import { chooseFile } from './tls-form.ts';

export interface OwnFix {
  title: string;
  /** The user first picks files, which `run` gets. */
  picks?: 'one' | 'several';
  run(files: File[]): unknown;
}

const ROUTE_ADVICE =
  'The new route leads to your broker address, which is right only if that is this very broker. Each broker needs its own address, such as a port forward of its own.';

function lowerFirst(label: string): string {
  return label.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
}

function switchFix(settings: KaftapSetting[], { options }: ProxySetup): OwnFix | [] {
  const current: Partial<Record<OptionName, unknown>> = options;
  const due = settings.filter(({ name, value }) => value !== (current[name] ?? false));
  if (!due[0]) return [];
  const labels = due.map(({ name }) => OPTIONS[name].label).join(' and ');
  return {
    title: labels.startsWith('TLS') ? `Turn ${due[0].value ? 'on' : 'off'} ${labels}` : labels,
    run() {
      beginEdit({ shown: false });
      fillForm({ ...options, ...Object.fromEntries(due.map(({ name, value }) => [name, value])) });
      return applyEdit();
    },
  };
}

async function isKeyAlone(file: File): Promise<boolean> {
  const start = await file.slice(0, 64 * 1024).text();
  return start.includes('PRIVATE KEY-----') && !start.includes('CERTIFICATE-----');
}

function fileFix(option: TlsFileOption, title: string): OwnFix {
  return {
    title,
    picks: 'one',
    run([file]) {
      beginEdit({ shown: false });
      chooseFile(option, file);
      return applyEdit();
    },
  };
}

const identityFix: OwnFix = {
  title: 'Choose a client certificate and key…',
  picks: 'several',
  async run(files) {
    const areKeys = await Promise.all(files.map(isKeyAlone));
    const [keys, certificates] = [
      files.filter((_, at) => areKeys[at]),
      files.filter((_, at) => !areKeys[at]),
    ];
    const isClear = keys.length <= 1 && certificates.length <= 1;
    beginEdit({
      shown: !isClear,
      advice: isClear
        ? undefined
        : 'Kaftap cannot tell which of those files is which. Choose each on its own.',
    });
    if (!isClear) return;
    if (certificates[0]) chooseFile('cert', certificates[0]);
    chooseFile('key', keys[0]);
    await applyEdit();
  },
};

function addTo(name: 'routes' | 'caps', item: string, advice?: string): void {
  beginEdit({ shown: true, focus: name, advice });
  const typed = useStart.getState().form[name];
  editForm({ [name]: typed ? `${typed}${name === 'routes' ? '\n' : ', '}${item}` : item });
}

function fixOf(settings: KaftapSetting[], setup: ProxySetup): OwnFix | [] {
  const [{ name, value } = { name: undefined, value: undefined }] = settings;
  if (!name || name === 'key') return [];
  if (typeof value === 'boolean') return switchFix(settings, setup);
  if (name === 'cert') return identityFix;
  if (name === 'ca') return fileFix(name, 'Choose a CA…');
  if (name === 'listenClientCa') return fileFix(name, 'Choose a CA of clients…');
  // An item for a broker or an API that has one already is a matter of editing that one.
  const subject = `${value?.split('=')[0]}=`;
  const isNew = (items: string[] = []): boolean => !items.some((item) => item.startsWith(subject));
  if (name === 'routes' && value && isNew(setup.options.routes))
    return { title: 'Add this route…', run: () => addTo(name, subject + setup.targets[0], ROUTE_ADVICE) };
  if (name === 'caps' && value && isNew(setup.options.caps))
    return { title: 'Add this cap…', run: () => addTo(name, value) };
  return {
    title: `Change the ${lowerFirst(OPTIONS[name].label)}…`,
    run: () => beginEdit({ shown: true, focus: name }),
  };
}

/** A switch that already stands as the fix wants it gives no action. */
export function ownFixes({ parts }: Phrase, setup: ProxySetup): OwnFix[] {
  return parts.flatMap((part) => (Array.isArray(part) ? fixOf(part, setup) : []));
}
