import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { attachAgent } from './jvm-attach.ts';

const FILES = { agentJar: '/agent.jar', channelFile: '/channel' };

// Elsewhere, telling a JVM from another program needs a JDK.
test.runIf(process.platform === 'linux')(
  'a process that is no JVM is refused, and gets no signal',
  async () => {
    const child = spawn('cat');
    await once(child, 'spawn');
    const ended = once(child, 'exit');
    await expect(attachAgent(child.pid, FILES)).rejects.toThrow(`${child.pid} is not a JVM`);
    child.stdin.end();
    expect(await ended).toEqual([0, null]);
  },
);

test('a process that has ended is named as missing', async () => {
  const child = spawn(process.execPath, ['--version']);
  await once(child, 'exit');
  await expect(attachAgent(child.pid, FILES)).rejects.toThrow(`no process ${child.pid}`);
});
