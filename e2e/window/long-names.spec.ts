import { Kafka, logLevel } from 'kafkajs';
import { expect, test } from './fixtures.ts';

const CLIENT = 'invoice-export-nightly-reconciliation-eu-west-1';
const HEADER = 'kafka_dlt-exception-cause-fqcn-of-the-original-consumer';

/** Whether all of the element's text lies inside its own box, and inside the window. */
function isWhole(element) {
  const range = new Range();
  range.selectNodeContents(element);
  const [text, box] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
  return text.width > 0 && text.right <= Math.min(box.right, innerWidth) + 1 && text.bottom <= box.bottom + 1;
}

test('long names and version digits can be read in a small window, without a pointer', async ({
  app,
  lab,
}) => {
  const { page } = app;
  const expectWhole = (locator) => expect.poll(() => locator.evaluate(isWhole)).toBe(true);
  const targets = Array(4).fill(lab.address('plaintext')).join(', ');
  const topic = await lab.createTopic('orders');
  const brokers = [await app.startProxy(targets)];
  const producer = new Kafka({ clientId: CLIENT, brokers, logLevel: logLevel.NOTHING }).producer();
  await producer.connect();
  await producer.send({ topic, messages: [{ value: 'paid', headers: { [HEADER]: 'none' } }] });
  await producer.disconnect();

  for (const width of [800, 1024]) {
    await app.resize(width, 700);
    await app.button(targets).press('Enter');
    await expect(page.locator(':popover-open')).toHaveText(targets);
    await expectWhole(page.locator(':popover-open'));
    await page.keyboard.press('Escape');
    await expectWhole(app.scope(CLIENT));

    await app.showView('Handshake');
    await expectWhole(page.getByRole('region', { name: 'Handshake' }).getByText(CLIENT));
    await app.showView('Records');
    await expect(app.recordRows('paid')).toBeVisible();
    await app.records.press('Home');
    await expectWhole(app.details.getByRole('heading', { name: HEADER }));
    await app.showView('Versions');
    await expectWhole(page.getByRole('row', { name: /^Produce/ }).getByText(CLIENT));
  }
  const digits = page.getByRole('row', { name: /^Produce/ }).getByText('12', { exact: true });
  const room = await digits.evaluate((cell) => {
    const text = new Range();
    text.selectNodeContents(cell);
    return cell.offsetWidth - text.getBoundingClientRect().width;
  });
  expect(room, 'pixels that part 12 from its neighbours').toBeGreaterThanOrEqual(4);
});
