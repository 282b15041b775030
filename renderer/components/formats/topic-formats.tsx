import './formats.css';
import type { ReactNode } from 'react';
import { printable } from '../../../shared/format.ts';
import { type RecordPart, TOPIC_FORMATS } from '../../../shared/payloads/topic-formats.ts';
import { openSchemasDialog, useDecoding } from '../../state/decoding.ts';
import { engine } from '../../state/engine/connection.ts';
import { showError } from '../../state/messages.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/controls.tsx';

const PARTS = [
  ['key', 'Keys'],
  ['value', 'Values'],
] as const;

/** Chooses how all of a topic's keys and values are read, and leads to the schemas. */
export function TopicFormats({ topic }: { topic: string }): ReactNode {
  const { formats = [], types = [] } = useDecoding() ?? {};
  const choose = async (part: RecordPart, format: string): Promise<void> => {
    const outcome = await engine.setTopicFormat({ topic, part, format });
    if (!outcome.ok) showError(outcome.message);
  };
  return (
    <div className="topic-formats">
      {PARTS.map(([part, title]) => {
        const chosen = formats.find((each) => each.topic === topic && each.part === part)?.format ?? '';
        const names = new Set(['', ...TOPIC_FORMATS.keys(), ...types, chosen]);
        return (
          <span key={part}>
            <span className="muted">{title} as</span>
            <Select
              label={`Format of the ${part}s of ${printable(topic)}`}
              value={chosen}
              onChange={(format) => choose(part, format)}
            >
              {[...names].map((name) => (
                <option key={name} value={name}>
                  {TOPIC_FORMATS.get(name)?.title ?? (printable(name) || 'Automatic')}
                </option>
              ))}
            </Select>
          </span>
        );
      })}
      <Button look="quiet" onClick={openSchemasDialog}>
        Schemas…
      </Button>
    </div>
  );
}
