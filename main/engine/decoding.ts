import * as z from 'zod/mini';
import { type DecodingState, type RegistrySettings, topicFormat } from '../../shared/api/decoding.ts';
import type { LocalType } from '../../shared/payloads/schema.ts';
import type { TopicFormat } from '../../shared/payloads/topic-formats.ts';
import type { SchemaFile } from '../../shared/schemas/compile.ts';
import type { Capture } from '../capture/capture.ts';
import { Registry } from '../registry/registry.ts';
import { localTypes } from '../schemas/local-files.ts';
import { readOwnFile, writeOwnFile } from '../small-file.ts';

/** The oldest choices are forgotten. */
const MAX_TOPIC_FORMATS = 2000;
const stored = z.object({ version: z.literal(1), formats: z.array(topicFormat) });

/** A file that cannot be read never stops Kaftap. The next choice reports it. */
function readFormats(path: string): TopicFormat[] {
  try {
    return readOwnFile(path, stored)?.formats ?? [];
  } catch {
    return [];
  }
}

function withFormat(formats: TopicFormat[], choice: TopicFormat): TopicFormat[] {
  const others = formats.filter(({ topic, part }) => topic !== choice.topic || part !== choice.part);
  return [...others, ...(choice.format ? [choice] : [])].slice(-MAX_TOPIC_FORMATS);
}

/** What a window's user has said about reading records. It passes from each capture to the next. */
export class Decoding {
  private readonly formatsFile: string | undefined;
  private capture: Capture | undefined;
  private registry: Registry | undefined;
  private files: SchemaFile[] = [];
  private types: LocalType[] = [];
  private formats: TopicFormat[];

  /** Without `formatsFile`, nothing is remembered. */
  constructor(formatsFile: string | undefined) {
    this.formatsFile = formatsFile;
    this.formats = formatsFile ? readFormats(formatsFile) : [];
  }

  state(): DecodingState {
    const schemas = this.capture?.schemas;
    const url = (schemas?.registry ?? this.registry)?.name;
    return {
      registry: url ? { url, waiting: schemas?.waiting ?? false, problem: schemas?.problem } : null,
      schemas: schemas?.count ?? 0,
      files: this.files.map(({ name }) => name),
      types: this.types.map(({ name }) => name),
      formats: this.formats,
    };
  }

  applyTo(capture: Capture | undefined): void {
    this.capture?.schemas.use(undefined);
    this.capture = capture;
    // A capture from the command line may have brought its own.
    if (this.registry) capture?.schemas.use(this.registry);
    if (this.formats.length + this.types.length > 0) this.configure();
  }

  async setRegistry(settings: RegistrySettings | null): Promise<void> {
    const registry = settings ? await Registry.open(settings) : undefined;
    const before = this.registry;
    this.registry = registry;
    this.capture?.schemas.use(registry);
    await before?.close();
  }

  addFiles(added: SchemaFile[]): void {
    this.setFiles([...this.files.filter((file) => !added.some(({ name }) => name === file.name)), ...added]);
  }

  setFiles(files: SchemaFile[]): void {
    this.types = localTypes(files);
    this.files = files;
    this.configure();
  }

  /** The choice holds even if it cannot be stored. The file is read anew, as another Kaftap may have added to it. */
  setFormat(choice: TopicFormat): void {
    this.formats = withFormat(this.formats, choice);
    this.configure();
    const path = this.formatsFile;
    if (path)
      writeOwnFile(path, {
        version: 1,
        formats: withFormat(readOwnFile(path, stored)?.formats ?? [], choice),
      });
  }

  private configure(): void {
    this.capture?.payloads.configure(this.formats, this.types);
  }
}
