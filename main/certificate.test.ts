import { X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import { readCertificate } from './certificate.ts';
import { issueForListener, newAuthority } from './tls/issue-certificate.ts';

test('reads the names of a certificate, even one that looks like two', async () => {
  const authority = await newAuthority();
  const { cert } = await issueForListener(authority, authority.key, [
    'a.test',
    'b,c.test',
    '::1',
    '192.0.2.1',
  ]);
  const issued = new X509Certificate(cert);
  expect(issued.checkIssued(new X509Certificate(authority.cert))).toBe(true);
  expect(readCertificate(issued.raw)).toMatchObject({
    subject: 'CN=Kaftap',
    names: ['a.test', 'b,c.test', '::1', '192.0.2.1'],
  });
});

test('takes other bytes for no certificate', () => {
  expect(readCertificate(Uint8Array.of(0x30, 3, 1, 2, 3))).toBeUndefined();
});
