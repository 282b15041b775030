import { join } from 'node:path';
import { cachedDirectory } from '../cache.ts';
import { run } from '../processes.ts';

/** The oldest Python that the hook supports and a recent one, each with clients that run on it. */
const PACKAGES = {
  '3.8': ['kafka-python==2.2.15', 'aiokafka==0.11.0', 'gevent==24.2.1'],
  '3.15': ['kafka-python==3.0.13', 'aiokafka==0.15.0', 'uvloop==0.24.0', 'pytest==9.2.0'],
};

/** The interpreter of that release from conda-forge, installed on first use. Needs micromamba. */
export async function condaPython(release: keyof typeof PACKAGES): Promise<string> {
  const directory = await cachedDirectory(`python-${release}`, PACKAGES[release].join(), async (draft) => {
    const prefix = join(draft, 'prefix');
    await run('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', `python=${release}`, 'pip']);
    await run(join(prefix, 'bin', 'python'), ['-m', 'pip', 'install', '--quiet', ...PACKAGES[release]]);
  });
  return join(directory, 'prefix', 'bin', 'python');
}
