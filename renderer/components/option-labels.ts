const LABELS = new Map([
  ['--tls', 'TLS to the broker'],
  ['--ca', 'Trusted CA'],
  ['--cert', 'Client certificate'],
  ['--key', 'Client key'],
  ['--listen-tls', 'TLS to clients'],
  ['--listen-client-ca', 'CA of clients'],
  ['--cap', 'Version caps'],
  ['--route', 'Routes'],
  ['--advertise-host', 'Advertise host'],
  ['--broker-ports', 'Broker ports'],
  ['--keep-hosts', 'Keep brokers’ host names'],
]);

/** Kaftap's own flags in a fix, each with its label on the start screen. Other tools' flags follow their command. */
export function optionLabels(fix: string): [flag: string, label: string][] {
  const spans = fix.split('`').filter((part, index) => index % 2 === 1 && part.startsWith('--'));
  const words = spans.flatMap((span) => span.split(' '));
  return [...LABELS].filter(([flag]) => words.includes(flag));
}
