import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cachedDirectory } from '../cache.ts';
import { run } from '../processes.ts';

const LIBRDKAFKA = 'librdkafka=2.14.1';
const PACKAGES = ['@confluentinc/kafka-javascript@1.11.1', 'node-rdkafka@3.6.1'];

/**
 * A `node_modules` with librdkafka's two addons, compiled on first use against conda-forge's librdkafka and this
 * Node's headers. Needs micromamba and a C++ compiler.
 */
export async function librdkafkaAddons(): Promise<string> {
  const library = await cachedDirectory('librdkafka', LIBRDKAFKA, (draft) =>
    run('micromamba', ['create', '-qy', '-p', join(draft, 'prefix'), '-c', 'conda-forge', LIBRDKAFKA]),
  );
  const recipe = [LIBRDKAFKA, ...PACKAGES, process.versions.modules].join();
  const directory = await cachedDirectory('librdkafka-addons', recipe, async (cwd) => {
    const prefix = join(library, 'prefix');
    const env = {
      BUILD_LIBRDKAFKA: '0',
      CKJS_LINKING: 'dynamic',
      CPATH: [join(prefix, 'include', 'librdkafka'), join(prefix, 'include')].join(':'),
      LIBRARY_PATH: join(prefix, 'lib'),
      LD_RUN_PATH: join(prefix, 'lib'),
      CXXFLAGS: '-O0',
      npm_config_nodedir: dirname(dirname(process.execPath)),
      npm_config_build_from_source: 'true',
    };
    await writeFile(join(cwd, 'package.json'), '{}');
    await run('npm', ['install', '--ignore-scripts', '--no-audit', ...PACKAGES], { cwd });
    await run('npm', ['rebuild'], { cwd, env });
  });
  return join(directory, 'node_modules');
}
