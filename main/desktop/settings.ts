import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { writeJsonFile } from '../small-file.ts';

const schema = z.object({
  theme: z.catch(z.enum(['system', 'light', 'dark']), 'system'),
  recentTargets: z.catch(z.array(z.string()), []),
  recentFiles: z.catch(z.array(z.string()), []),
  bounds: z.catch(z.nullable(z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() })), null),
  maximized: z.catch(z.boolean(), false),
});

export type SettingValues = z.infer<typeof schema>;

/** Conveniences only: a file that cannot be read or written never stops the app. */
export class Settings {
  private readonly path: string;
  values: SettingValues;
  onChange: () => void = () => {};

  constructor(path: string) {
    this.path = path;
    try {
      this.values = schema.parse(JSON.parse(readFileSync(path, 'utf8')));
    } catch {
      this.values = schema.parse({});
    }
  }

  update(changes: Partial<SettingValues>): void {
    this.values = { ...this.values, ...changes };
    this.onChange();
    try {
      writeJsonFile(this.path, this.values);
    } catch (error) {
      console.error(`Settings were not saved: ${error}`);
    }
  }
}
