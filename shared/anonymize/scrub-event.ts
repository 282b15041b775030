import type { CaptureEvent, Certificate } from '../capture/events.ts';
import type { ProxyOptions } from '../options/proxy-options.ts';
import { ifPresent, type Scrubber } from './scrubber.ts';

/** Switches say nothing of their owner. An option that holds text leaves only if it is named here. */
function scrubOptions(options: ProxyOptions, { address }: Scrubber): ProxyOptions {
  const { target, listen, advertiseHost, routes, brokerPorts, versions, caps, maxSize } = options;
  return {
    ...Object.fromEntries(Object.entries(options).filter(([, value]) => typeof value === 'boolean')),
    target: address(target),
    listen: ifPresent(listen, address),
    advertiseHost: ifPresent(advertiseHost, address),
    routes: routes?.map(address),
    brokerPorts,
    versions,
    caps,
    maxSize,
  };
}

function scrubCertificate(
  { subject, issuer, names, notBefore, notAfter }: Certificate,
  { name }: Scrubber,
): Certificate {
  return {
    subject: name('value', subject),
    issuer: name('value', issuer),
    names: names.map((host) => name('host', host)),
    notBefore,
    notAfter,
  };
}

export function scrubEvent(event: CaptureEvent, scrubber: Scrubber): CaptureEvent {
  const { address, text } = scrubber;
  switch (event.type) {
    case 'start': {
      const options = scrubOptions(event.options, scrubber);
      return { ...event, listen: address(event.listen), targets: event.targets.map(address), options };
    }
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
    case 'hooks':
    case 'gap':
    case 'caps':
    case 'dropped':
    case 'stop':
      return event;
  }
}
