import type { CaptureEvent, Certificate } from '../capture/events.ts';
import { GENERAL_OPTION_NAMES, OPTIONS, type ProxyOptions, proxyOptions } from '../options/proxy-options.ts';
import { ifPresent, type Scrubber } from './scrubber.ts';

/** Switches and choices say nothing of their owner. The row of an option that holds text says how it may leave. */
function scrubOptions(options: ProxyOptions, { address }: Scrubber): ProxyOptions {
  const switches = Object.entries(options).filter(([, value]) => typeof value === 'boolean');
  const general = GENERAL_OPTION_NAMES.map((name) => {
    const [row, value] = [OPTIONS[name], options[name]];
    if (!('anonymize' in row) || row.anonymize === 'keep') return [name, value];
    return [
      name,
      typeof value === 'string' ? address(value) : Array.isArray(value) ? value.map(address) : undefined,
    ];
  });
  return proxyOptions.parse(Object.fromEntries([...switches, ...general]));
}

function scrubCertificate(
  { subject, issuer, names, notBefore, notAfter, lacksClientAuth }: Certificate,
  { name }: Scrubber,
): Certificate {
  return {
    subject: name('value', subject),
    issuer: name('value', issuer),
    names: names.map((host) => name('host', host)),
    notBefore,
    notAfter,
    lacksClientAuth,
  };
}

export function scrubEvent(event: CaptureEvent, scrubber: Scrubber): CaptureEvent {
  const { address, text } = scrubber;
  switch (event.type) {
    case 'start': {
      const options = scrubOptions(event.options, scrubber);
      return { ...event, listen: address(event.listen), targets: event.targets.map(address), options };
    }
    case 'options':
      return {
        ...event,
        listen: address(event.listen),
        targets: event.targets.map(address),
        options: scrubOptions(event.options, scrubber),
        before: scrubOptions(event.before, scrubber),
      };
    case 'listener':
      return { ...event, advertised: address(event.advertised), listen: address(event.listen) };
    case 'open':
      return {
        ...event,
        client: address(event.client),
        broker: address(event.broker),
        process: ifPresent(event.process, (known) => ({
          ...known,
          name: scrubber.name('client', known.name),
        })),
      };
    case 'process':
      return { ...event, name: scrubber.name('client', event.name) };
    case 'oauth-callback':
      // A file's name and an exception's type may name their owner.
      return {
        ...event,
        name: scrubber.name('client', event.name),
        detail: event.step === 'waiting' ? event.detail : undefined,
      };
    case 'connected':
      return { ...event, broker: address(event.broker), dialled: address(event.dialled) };
    case 'dial-failed':
      return {
        ...event,
        broker: address(event.broker),
        dialled: address(event.dialled),
        message: text(event.message),
      };
    case 'tls':
      return {
        ...event,
        serverName: ifPresent(event.serverName, (host) => scrubber.name('host', host)),
        chain: event.chain?.map((certificate) => scrubCertificate(certificate, scrubber)),
        message: ifPresent(event.message, text),
      };
    case 'close':
      return { ...event, reason: ifPresent(event.reason, text) };
    case 'notice':
      return { ...event, message: text(event.message) };
    case 'schema':
      return { ...event, text: '', references: [] };
    case 'hooks':
    case 'gap':
    case 'caps':
    case 'dropped':
    case 'stop':
      return event;
  }
}
