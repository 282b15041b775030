import names from './generated/public-configs.json' with { type: 'json' };

/** The configs that Kafka defines, and does not mark as passwords. */
export const PUBLIC_CONFIGS: ReadonlySet<string> = new Set(names);
