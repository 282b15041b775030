import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkForm, checkReport, submitCheck } from './check-form.ts';
import { expect, test } from './fixtures.ts';

test('a Spring Boot file asks for its profile, a variable and a JAAS file', async ({ app, lab, folder }) => {
  const file = join(folder, 'application.yml');
  await writeFile(
    file,
    `server.port: 8080
---
spring:
  config.activate.on-profile: prod
  kafka:
    bootstrap-servers: \${ORDERS_BROKERS}
    security.protocol: SASL_PLAINTEXT
    properties.sasl.mechanism: SCRAM-SHA-512
    producer.acks: all
    consumer.properties.sasl.mechanism: PLAIN
`,
  );
  await app.chooseFile(file);
  await app.menu('check-login');
  const form = checkForm(app);
  await form.getByRole('button', { name: 'Import a configuration…' }).click();
  await form.getByLabel('Application profile').selectOption('prod');
  await expect(form.getByRole('list', { name: 'Problems in the file' })).toContainText(
    'Line 6: spring.kafka.bootstrap-servers needs ORDERS_BROKERS',
  );
  expect(await app.axeViolations()).toEqual([]);
  await form.getByLabel('ORDERS_BROKERS').fill(lab.address('sasl'));
  await form.getByLabel('ORDERS_BROKERS').press('Enter');
  await expect(form.getByLabel('Broker address')).toHaveValue(lab.address('sasl'));
  await form.getByLabel('Application profile').selectOption('');
  await expect(form.getByLabel('Broker address')).toHaveValue('');
  await form.getByLabel('Application profile').selectOption('prod');
  await expect(form.getByLabel('Broker address')).toHaveValue(lab.address('sasl'));

  const jaas = join(folder, 'jaas.conf');
  await writeFile(jaas, await readFile(new URL('../../fixtures/configs/jaas.conf', import.meta.url)));
  await app.chooseFile(jaas);
  await form.getByRole('button', { name: 'Choose a JAAS file…' }).click();
  await expect(form.getByLabel('User')).toHaveValue('alice');
  await submitCheck(app);
  await expect(checkReport(app).getByRole('heading').first()).toContainText(
    'only; still to check: consumer. The login works',
  );
  expect(await app.page.content()).not.toContain('lab-secret');
});
