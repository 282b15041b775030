import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, it } from 'vitest';
import { run, startProcess } from './processes.ts';

it('kills a child, and the child’s own children, when the runner is killed', async () => {
  const server = `const server = require('net').createServer().listen(0, '127.0.0.1', () => console.log('port ' + server.address().port))`;
  const script = `
    import { startProcess } from ${JSON.stringify(new URL('processes.ts', import.meta.url))};
    const child = startProcess('sh', ['-c', '"$@" & wait', 'sh', process.execPath, '-e', ${JSON.stringify(server)}]);
    console.log((await child.waitFor(/port (\\d+)/))[1]);`;
  const runner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script]);
  const [port] = await once(runner.stdout, 'data');
  const socket = connect(Number(port), '127.0.0.1');
  await once(socket, 'connect');
  const closed = new Promise((resolve) =>
    socket
      .on('error', () => {})
      .on('close', resolve)
      .resume(),
  );

  runner.kill('SIGKILL');
  await closed;
  // A dying process closes its sockets one by one, so its listener may outlast that connection.
  const attempt = () =>
    new Promise((resolve) => {
      const probe = connect(Number(port), '127.0.0.1').on('error', ({ code }) => resolve(code));
      probe.on('connect', () => resolve(void probe.destroy()));
    });
  await expect.poll(attempt, { timeout: 20_000 }).toBe('ECONNREFUSED');
}, 30_000);

it('reports the output of a program that fails', async () => {
  await expect(run('sh', ['-c', 'echo no such jar >&2; exit 3'])).rejects.toThrow(
    /exit code 3[\s\S]*no such jar/,
  );
});

it('stops waiting for a server that is not installed', async () => {
  await expect(startProcess('no-such-server', []).waitFor(/ready/)).rejects.toThrow(
    /no-such-server.*not found/,
  );
});
