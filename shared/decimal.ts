// Numbers as they are written, compared without rounding.

const DECIMAL = /^(?=-?\.?\d)(-?\d{0,1000})(?:\.(\d{1,1000}))?(?:e([+-]?\d{1,3}))?$/i;

export type Numeric = number | bigint | string;

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

function scaled(value: Numeric): { digits: bigint; exponent: number } | undefined {
  const [, whole, fraction = '', exponent = 0] = DECIMAL.exec(String(value)) ?? [];
  if (whole === undefined) return undefined;
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

/** Below zero if `one` is less, and NaN unless both are numbers. A double counts as the digits that it prints as. */
export function compareDecimals(one: Numeric, other: Numeric): number {
  if (typeof one === 'string' && !isDecimal(one)) return Number.NaN;
  // Rounding keeps the order, so only a tie needs the digits.
  const [left, right] = [Number(one), Number(other)];
  if (left !== right) return left - right;
  const [a, b] = [scaled(one), scaled(other)];
  if (!a || !b) return Number.NaN;
  const least = Math.min(a.exponent, b.exponent);
  return Number(a.digits * 10n ** BigInt(a.exponent - least) - b.digits * 10n ** BigInt(b.exponent - least));
}
