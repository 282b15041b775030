// Fails if imports do not run one way: a folder may import only its own layer or lower ones, and no chain
// of folders may lead back to where it began. No view of the window may import another.
// Tests and their fixtures may import anything.
import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';

/** Lowest first. A folder belongs to the longest entry that it starts with, and must have one. */
const LAYERS: string[][] = [
  ['shared'],
  ['shared/protocol', 'shared/options', 'shared/capture', 'shared/masking'],
  [
    'shared/sasl',
    'shared/tls',
    'shared/records',
    'shared/payloads',
    'shared/schemas',
    'shared/clients',
    'shared/client-config',
  ],
  [
    'shared/observer',
    'shared/relay',
    'shared/rewrite',
    'shared/pcap',
    'shared/hooks',
    'shared/describe',
    'shared/config-files',
  ],
  ['shared/diagnosis', 'shared/filter', 'shared/anonymize'],
  ['shared/diff', 'shared/report', 'shared/faults'],
  ['shared/api'],
  ['hooks/node'],
  ['main'],
  [
    'main/capture',
    'main/records',
    'main/schemas',
    'main/registry',
    'main/traffic',
    'main/tls',
    'main/proxy',
    'main/run',
  ],
  ['main/engine', 'main/check', 'main/export', 'main/demo'],
  ['main/cli', 'main/desktop', 'main/web'],
  ['renderer/ui'],
  ['renderer/state'],
  ['renderer/components'],
  ['renderer/views'],
  ['renderer/app'],
  ['renderer'],
];

const ROOTS = ['shared', 'hooks', 'main', 'renderer'];
const RELATIVE_IMPORT = /(?:from |import |import\()\s*'(\.[^']*)'/g;

/** By folder, the folders that it imports, each with one import that shows it. */
type Imports = Map<string, Map<string, string>>;

function sourceFiles(root: string): string[] {
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map((path) => `${root}/${path.replaceAll(sep, '/')}`)
    .filter((path) => /\.tsx?$/.test(path) && !/\.test\.|\/testing\//.test(path));
}

function readImports(): Imports {
  const imports: Imports = new Map();
  for (const file of ROOTS.flatMap(sourceFiles)) {
    const folder = posix.dirname(file);
    const targets = imports.get(folder) ?? new Map<string, string>();
    imports.set(folder, targets);
    for (const [, path = ''] of readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT)) {
      const target = posix.join(folder, path);
      if (/\.tsx?$/.test(target) && posix.dirname(target) !== folder)
        targets.set(posix.dirname(target), `${file} imports ${target}`);
    }
  }
  return imports;
}

/** -1 for a folder that is not listed. A root's entry stands for its own files only. */
function layerOf(folder: string): number {
  const own = LAYERS.findIndex((layer) => layer.includes(folder));
  const parent = posix.dirname(folder);
  return own >= 0 || ROOTS.includes(parent) || parent === '.' ? own : layerOf(parent);
}

function layerFaults(imports: Imports): string[] {
  return [...imports].flatMap(([folder, targets]) => {
    if (layerOf(folder) < 0) return `${folder} is in no layer: add it to scripts/check-imports.ts`;
    const higher = [...targets].filter(([target]) => layerOf(target) > layerOf(folder));
    return higher.map(([, example]) => `${example}, which is in a higher layer`);
  });
}

function viewOf(folder: string): string | undefined {
  return /^renderer\/views\/([^/]+)/.exec(folder)?.[1];
}

function viewFaults(imports: Imports): string[] {
  return [...imports].flatMap(([folder, targets]) => {
    if (folder === 'renderer/views') return 'renderer/views holds a file: give each view a folder of its own';
    const view = viewOf(folder);
    const others = view ? [...targets].filter(([target]) => (viewOf(target) ?? view) !== view) : [];
    return others.map(([, example]) => `${example}, of another view: move it to state/, components/ or ui/`);
  });
}

function cycleFaults(imports: Imports): string[] {
  const faults: string[] = [];
  const visited = new Set<string>();
  const visit = (folder: string, path: string[]): void => {
    if (path.includes(folder)) {
      const cycle = path.slice(path.indexOf(folder));
      const steps = cycle.map((from, at) => imports.get(from)?.get(cycle[at + 1] ?? folder));
      faults.push(['Folders import each other:', ...steps].join('\n  '));
    } else if (!visited.has(folder)) {
      visited.add(folder);
      for (const target of imports.get(folder)?.keys() ?? []) visit(target, [...path, folder]);
    }
  };
  for (const folder of imports.keys()) visit(folder, []);
  return faults;
}

const imports = readImports();
const faults = [...layerFaults(imports), ...viewFaults(imports), ...cycleFaults(imports)];
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
