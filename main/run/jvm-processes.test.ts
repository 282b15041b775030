import { expect, test } from 'vitest';
import { jvmName } from './jvm-processes.ts';

test.each([
  ['/usr/bin/java -Xmx1g -cp lib/* com.shop.Billing secret', 'com.shop.Billing'],
  ['java -Dpassword=secret -jar /opt/shop/billing.jar secret', 'billing.jar'],
  ['java --add-opens java.base/java.nio=ALL-UNNAMED Billing secret', 'Billing'],
  ['java -p mods -m shop/com.shop.Billing secret', 'com.shop.Billing'],
  ['java --module=shop/com.shop.Billing secret', 'com.shop.Billing'],
  ['java @options secret', 'java'],
  ['/opt/shop/bin/billing secret', 'billing'],
])('the name of `%s` is %s, and never an argument', (command, name) => {
  expect(jvmName(command.split(' '))).toBe(name);
});
