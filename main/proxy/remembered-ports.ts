// Clients go on dialling a broker's port after Kaftap restarts, so the ports given out are kept on disk.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { writeJsonFile } from '../small-file.ts';
import { errorCode, errorReason } from '../system-error.ts';
import { userFolder } from '../user-folder.ts';

const VERSION = 1;
/** For each listening port. The oldest are forgotten first. */
const MAX_ASSIGNMENTS = 1024;

const port = z.int().check(z.gte(1), z.lte(65535));
const assignment = z.object({
  port,
  /** The run's targets, each as `addressKey` writes it. */
  targets: z.array(z.string()),
  broker: z.object({ nodeId: z.int(), host: z.string(), port, clusterId: z.optional(z.string()) }),
  /** Another broker has taken this one's address, so the port leads nowhere until its new one is known. */
  displaced: z.optional(z.boolean()),
});
const versioned = z.object({ version: z.number() });
const stored = z.object({ version: z.literal(VERSION), assignments: z.array(assignment) });

/** A local port, and the broker that clients were told to find there. */
export type Assignment = z.infer<typeof assignment>;

function read(path: string): Assignment[] | 'damaged' | 'newer' {
  try {
    const content: unknown = JSON.parse(readFileSync(path, 'utf8'));
    return versioned.parse(content).version > VERSION ? 'newer' : stored.parse(content).assignments;
  } catch (error) {
    return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR' ? [] : 'damaged';
  }
}

function readOrNone(path: string): Assignment[] {
  const content = read(path);
  return typeof content === 'string' ? [] : content;
}

function withNewest(earlier: readonly Assignment[], changed: readonly Assignment[]): Assignment[] {
  const replaced = new Set(changed.map((each) => each.port));
  return [...earlier.filter((each) => !replaced.has(each.port)), ...changed].slice(-MAX_ASSIGNMENTS);
}

/** Each listening port has its own file, so that proxies which run at once do not write over each other. */
export class RememberedPorts {
  readonly path: string;
  readonly listenPort: number;
  /** Whether the last attempt to write failed. */
  unwritable = false;

  /** For port 0, in place of the file. They last through a change of options. */
  private inMemory: Assignment[] = [];
  private readonly folder = join(userFolder(), 'broker-ports');
  private readonly warn: (code: string, message: string) => void;

  /** Nothing is written for port 0, which is another address on each start. */
  constructor(listenPort: number, warn: (code: string, message: string) => void) {
    this.listenPort = listenPort;
    this.warn = warn;
    this.path = join(this.folder, `${listenPort}.json`);
  }

  /** What earlier runs on this listening port gave out, whatever their target, oldest first. */
  load(): Assignment[] {
    if (this.listenPort === 0) return this.inMemory;
    if (read(this.path) === 'damaged') {
      this.warn(
        'broker-ports-damaged',
        `${this.path} cannot be read, so brokers may not get the ports that they had. Restart any client that used Kaftap before.`,
      );
    }
    this.save([]);
    return readOrNone(this.path);
  }

  /** Every port that a client of any run may still dial, with the listening ports themselves. */
  promised(): Set<number> {
    try {
      return new Set(
        readdirSync(this.folder)
          .filter((name) => /^\d+\.json$/.test(name))
          .flatMap((name) => [
            Number.parseInt(name, 10),
            ...readOrNone(join(this.folder, name)).map((each) => each.port),
          ]),
      );
    } catch {
      return new Set();
    }
  }

  /** Adds these as the newest, in place of what their ports held. A failure is only a warning. */
  save(changed: readonly Assignment[]): void {
    if (this.listenPort === 0) {
      this.inMemory = withNewest(this.inMemory, changed);
      return;
    }
    const failure = this.write(changed);
    this.unwritable = failure !== undefined;
    if (failure === undefined) return;
    this.warn(
      'broker-ports-unsaved',
      `Brokers' ports cannot be remembered (${failure}), so after a restart of Kaftap they stay closed until a client bootstraps. Set KAFTAP_HOME to another folder.`,
    );
  }

  private write(changed: readonly Assignment[]): string | undefined {
    const earlier = read(this.path);
    if (earlier === 'newer') return `${this.path} is from a newer Kaftap`;
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    } catch (error) {
      return `Cannot create ${this.folder}: ${errorReason(error)}`;
    }
    try {
      writeJsonFile(this.path, {
        version: VERSION,
        assignments: withNewest(earlier === 'damaged' ? [] : earlier, changed),
      });
      return undefined;
    } catch (error) {
      return errorReason(error);
    }
  }
}
