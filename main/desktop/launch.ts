import { resolve } from 'node:path';
import * as z from 'zod/mini';

/** What a launch asks for. A second launch hands this to the first. */
export const launchRequest = z.object({ file: z.optional(z.string()), demo: z.optional(z.boolean()) });

export type LaunchRequest = z.infer<typeof launchRequest>;

/** In a checkout the first plain argument is the app's own folder: `electron . FILE`. */
export function ownLaunchRequest(): LaunchRequest {
  const plain = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
  const file = plain[process.defaultApp ? 1 : 0];
  return file ? { file: resolve(file) } : { demo: process.argv.includes('--demo') };
}
