// A schema and its payload both come from outside, so the work that they cause is bounded.

/** Levels of records, arrays and maps inside one another. */
export const MAX_DECODED_DEPTH = 100;
