// The clients of a Kafka Connect worker. Its tasks' producers and consumers inherit the brokers and nothing else.
import { readJavaProperties } from '../client-config/java-properties.ts';
import { isAboutLogin } from '../client-config/lint.ts';
import { lastOf, Problems, type Setting } from '../client-config/settings.ts';
import { checkFirstKey, type DescribedClient, type FileKind, isYaml, withPrefix } from './file-kind.ts';

export function connectClients(all: Setting[]): DescribedClient[] {
  const worker = all.filter(({ key }) => !/^(producer|consumer|admin)\./.test(key));
  if (!all.some(isAboutLogin)) return [];
  const inherited = worker.filter(({ key }) => /^(bootstrap\.servers$|config\.providers)/.test(key));
  const protocol = lastOf(worker, 'security.protocol');
  const secured = !!protocol && protocol.value.trim().toUpperCase() !== 'PLAINTEXT';
  const isSetUp = (role: string): boolean => withPrefix(all, `${role}.`).some(isAboutLogin);
  const workerProblems = new Problems();

  const tasks = (['producer', 'consumer'] as const).map((role): DescribedClient => {
    const problems = new Problems();
    const forgotten = secured && !isSetUp(role);
    // A worker that sets up only one of the two may well run only sources, or only sinks.
    const optional = forgotten && isSetUp(role === 'producer' ? 'consumer' : 'producer');
    if (forgotten) {
      const advice = optional ? `the prefix for ${role}s` : 'the prefixes for producers and consumers';
      const example = optional
        ? `${role}.security.protocol`
        : 'producer.security.protocol and consumer.security.protocol';
      const whose = optional ? `${role === 'producer' ? 'Source' : 'Sink'} connectors'` : "Connectors'";
      const message = `${whose} tasks do not inherit the worker's TLS and SASL settings. Repeat each with ${advice}, as in ${example}, unless every connector overrides them.`;
      problems.error('connect-tasks', protocol, message);
      if (optional) workerProblems.warning('connect-tasks', protocol, message);
    }
    const settings = [...inherited, ...withPrefix(all, `${role}.`)];
    return { name: role, role, optional, settings, spell: (key) => `${role}.${key}`, problems };
  });
  return [
    { name: 'worker', settings: worker, spell: (key) => key, problems: workerProblems },
    ...tasks,
    { name: 'admin', settings: [...worker, ...withPrefix(all, 'admin.')], spell: (key) => `admin.${key}` },
  ];
}

export const CONNECT: FileKind = {
  label: 'Kafka Connect',
  recognizes: (file) =>
    !isYaml(file) &&
    /^[ \t]*((key|value)\.converter|(offset|config)\.storage\.\w+|plugin\.path)\b/m.test(file.text),
  clients(file, { problems }) {
    const settings = readJavaProperties(file.bytes, problems);
    checkFirstKey(file, settings, problems);
    return connectClients(settings);
  },
};
