import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Command, Option } from 'commander';
import { type RunningLab, startLab } from './cluster.ts';
import { LISTENER_NAMES, LISTENERS, type Listener } from './listeners.ts';

const program = new Command('npm run lab --')
  .description('Starts a real Apache Kafka on loopback.')
  .addOption(new Option('--brokers <count>', 'how many brokers').choices(['1', '3']).default('1'))
  .argument('[command...]', 'run this with KAFTAP_LAB set, then stop the lab')
  .passThroughOptions()
  .parse();

console.error('Starting Kafka. The first start also downloads it.');
const running = await startLab(program.opts().brokers === '3' ? 3 : 1);
console.log(instructions(running));

const [command, ...args] = program.args;
const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal));
try {
  if (command) {
    const env = { ...process.env, KAFTAP_LAB: running.descriptionFile };
    const child = spawn(command, args, { env, stdio: 'inherit' });
    Promise.race(signals).then(() => child.kill());
    const [code] = await once(child, 'exit');
    process.exitCode = code ?? 1;
  } else {
    console.log('Press Ctrl+C to stop it.');
    await Promise.race(signals);
  }
} finally {
  await running.stop();
}

function instructions({ lab, descriptionFile }: RunningLab): string {
  const { kafkaVersion, brokers, controller, directory, kerberos, oauth } = lab.description;
  const listeners = LISTENER_NAMES.map((name) => {
    const { protocol, mechanisms, note }: Listener = LISTENERS[name];
    const details = [mechanisms?.join(' '), note].filter(Boolean).join('; ');
    return `  ${name.padEnd(17)}${lab.address(name).padEnd(17)}${protocol.padEnd(16)}${details}`.trimEnd();
  });
  const { alice, guest } = lab.users;
  const { service } = lab.oauthClients;
  return `
Apache Kafka ${kafkaVersion} is running with ${brokers.length === 1 ? 'one broker' : 'three brokers'}.

${listeners.join('\n')}
  ${'controller'.padEnd(17)}${controller.padEnd(17)}PLAINTEXT

Super user    ${alice.username}, password ${alice.password}
No ACLs       ${guest.username}, password ${guest.password}
CA            ${lab.certificates.ca.pem} (client.pem and client.key are beside it)
Kerberos      KRB5_CONFIG=${kerberos.configFile} kinit -kt ${kerberos.client.keytab} alice
OAuth         ${oauth.tokenEndpoint}, client ${service.id}, secret ${service.secret}
Logs          ${directory}

Watch it      node dist/cli.js proxy --target ${lab.address('sasl')}
Test on it    export KAFTAP_LAB=${descriptionFile}
`;
}
