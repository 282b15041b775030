import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { generateSamples, SAMPLES_FILE } from './samples.ts';

writeFileSync(SAMPLES_FILE, gzipSync(await generateSamples(), { level: 9 }));
