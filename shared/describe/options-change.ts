import type { EventOf } from '../capture/events.ts';
import { printable } from '../format.ts';
import { changedOptions } from '../options/changes.ts';
import { OPTIONS } from '../options/proxy-options.ts';
import type { EventText } from './events.ts';

/** The row that marks where the user changed the proxy's options, or resumed it. */
export function describeOptionsChange(event: EventOf<'options'>): EventText {
  const facts = changedOptions(event).map(({ name, from, to }) => ({
    name: OPTIONS[name].label,
    value: printable(from === undefined ? to : `${from} → ${to}`, 2000),
  }));
  const summary = facts.map(({ name, value }) => `${name}: ${value}`).join('; ');
  return {
    from: 'kaftap',
    title: event.resumed ? 'Recording resumed' : 'Options changed',
    summary: printable(summary || 'with the same options'),
    failed: false,
    facts,
  };
}
