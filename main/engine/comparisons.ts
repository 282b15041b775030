// The window's diffs, with the second capture that they may draw on.
import { basename } from 'node:path';
import type { DiffApi } from '../../shared/api/engine.ts';
import { listClients } from '../../shared/diagnosis/diagnoser/client-list.ts';
import { brokerOf } from '../../shared/diagnosis/history.ts';
import { connectionIn, diff, type NamedSource } from '../../shared/diff/diff.ts';
import { closestWorking, mostRelevantConnection } from '../../shared/diff/pick.ts';
import type { Diff, DiffChoice, DiffChoices, DiffQuery, DiffSide } from '../../shared/diff/result.ts';
import { printable } from '../../shared/format.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import type { Source, SourceOptions } from '../capture/source.ts';
import { openFile } from './opened-file.ts';

function choicesIn({ diagnoser }: Capture, other?: true): Omit<DiffChoices, 'other'> {
  const connections = listClients(diagnoser).groups.flatMap(({ name, connections }) =>
    connections.flatMap(({ id, alikeIds, broker, summary, verdict }) =>
      // A second connection with the same outcome is listed too, so that two such logins can be compared.
      [id, ...alikeIds.slice(-1)].map(
        (each): DiffChoice => ({
          side: { id: each, other },
          title: `#${each} ${name}, ${broker}, ${summary}`,
          verdict,
        }),
      ),
    ),
  );
  const brokers = new Map<string, DiffChoice>();
  for (const { history } of diagnoser.outcomes()) {
    const title = printable(brokerOf(history));
    if (history.versions)
      brokers.set(title, { side: { id: history.connection, other }, title, verdict: 'neutral' });
  }
  return { connections, brokers: [...brokers.values()] };
}

export class Comparisons {
  private readonly capture: Capture;
  private other: { source: Source; name: string } | undefined;

  constructor(capture: Capture) {
    this.capture = capture;
  }

  /** Resolves once the whole file is read. If it is refused, the previous second capture stays open. */
  async openOther(path: string, options: SourceOptions): Promise<void> {
    const source = await openFile(path, { ...options, changed: () => {} });
    await source.settled();
    await this.closeOther();
    this.other = { source, name: basename(path) };
  }

  async closeOther(): Promise<void> {
    const { other } = this;
    this.other = undefined;
    await other?.source.close();
  }

  diff(query: DiffQuery): Diff {
    const result = diff(query, this.sourceOf(query.left), this.sourceOf(query.right));
    const { other } = this;
    if (other && (query.left.other || query.right.other))
      result.notes.push(
        ...other.source.status().notices.map(({ message }) => printable(`${other.name}: ${message}`)),
      );
    return result;
  }

  choices(): DiffChoices {
    const own = choicesIn(this.capture);
    if (!this.other) return { ...own, other: null };
    const { connections, brokers } = choicesIn(this.other.source.capture, true);
    return {
      other: printable(this.other.name),
      connections: [...own.connections, ...connections],
      brokers: [...own.brokers, ...brokers],
    };
  }

  /** A second capture was opened to be compared with, so it is searched first. */
  suggest(connection: number | null): Awaited<ReturnType<DiffApi['diffSuggestion']>> {
    const id = connection ?? mostRelevantConnection(this.capture)?.connection;
    if (id === undefined) return { subject: null, working: null };
    const subject = connectionIn(this.sourceOf({ id }), id);
    const foreign = this.other && closestWorking(subject, this.other.source.capture);
    const working = foreign ?? closestWorking(subject, this.capture);
    return {
      subject: { id },
      working: working ? { id: working.history.connection, other: foreign && true } : null,
    };
  }

  private sourceOf({ other }: DiffSide): NamedSource {
    if (!other) return { source: this.capture, name: 'this capture' };
    if (!this.other) throw new UserError('The second capture is closed');
    return { source: this.other.source.capture, name: this.other.name };
  }
}
