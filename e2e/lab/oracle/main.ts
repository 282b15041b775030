import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { generateRecordSamples, generateSamples, RECORD_SAMPLES_FILE, SAMPLES_FILE } from './samples.ts';

writeFileSync(SAMPLES_FILE, gzipSync(await generateSamples(), { level: 9 }));
writeFileSync(RECORD_SAMPLES_FILE, gzipSync(await generateRecordSamples(), { level: 9 }));
