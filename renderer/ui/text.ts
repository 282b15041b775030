const CLOCK = new Intl.DateTimeFormat('en-GB', {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
});

/** Local time of day, to set beside a client's log. */
export function formatClock(time: number): string {
  return CLOCK.format(time);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
