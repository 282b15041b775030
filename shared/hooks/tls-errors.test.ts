import { expect, test } from 'vitest';
import { classifyTlsError } from './tls-errors.ts';

test.each([
  ['PKIX path building failed: unable to find valid certification path to requested target', 'untrusted'],
  [
    'PKIX path validation failed: java.security.cert.CertPathValidatorException: validity check failed',
    'expired',
  ],
  ['No subject alternative DNS name matching localhost found.', 'name'],
  [
    '[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: certificate has expired (_ssl.c:1006)',
    'expired',
  ],
  [
    "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: IP address mismatch, certificate is not valid for '127.0.0.1'.",
    'name',
  ],
  ['SELF_SIGNED_CERT_IN_CHAIN self-signed certificate in certificate chain', 'untrusted'],
  ['[SSL: WRONG_VERSION_NUMBER] wrong version number (_ssl.c:1006)', 'not-tls'],
  ['EOF occurred in violation of protocol (_ssl.c:1006)', 'closed'],
  ['No appropriate protocol (protocol is disabled or cipher suites are inappropriate)', 'other'],
])('%s is %s', (text, cause) => {
  expect(classifyTlsError(text).cause).toBe(cause);
});

test.each([
  ['Received fatal alert: bad_certificate', 42],
  ['(certificate_required) Received fatal alert: certificate_required', 116],
  ['[SSL: SSLV3_ALERT_BAD_CERTIFICATE] ssl/tls alert bad certificate (_ssl.c:2580)', 42],
  ['ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION tlsv1 alert protocol version', 70],
  ['sslv3 alert certificate expired', 45],
])('%s is the alert %d from the broker', (text, alert) => {
  expect(classifyTlsError(text)).toEqual({ from: 'broker', cause: 'alert', alert });
});
