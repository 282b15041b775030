// The user's Schema Registry, schema files and topic formats. The engine holds them, and never gives a secret back.

import { create } from 'zustand';
import type { DecodingState } from '../../shared/api/decoding.ts';
import type { Command } from './command.ts';
import { engine } from './engine/connection.ts';
import { useAnswer } from './use-answer.ts';

export const useSchemasDialog = create(() => ({ open: false }));

export function openSchemasDialog(): void {
  useSchemasDialog.setState({ open: true });
}

export const chooseSchemas: Command = {
  id: 'choose-schemas',
  title: 'Schemas…',
  menu: 'Capture',
  run: openSchemasDialog,
};

const ask = (): Promise<DecodingState> => engine.decoding();

/** Undefined until the engine has answered. */
export function useDecoding(): DecodingState | undefined {
  const answer = useAnswer(ask, { afterMs: 200 });
  return answer.state === 'ready' ? answer.value : undefined;
}
