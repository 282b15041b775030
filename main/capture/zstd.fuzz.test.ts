import { BatchProblem } from '../../shared/records/batch.ts';
import { fuzz } from '../testing/fuzz.ts';
import { recordSample } from '../testing/record-samples.ts';
import { decompress } from './decompress.ts';

const BATCH_HEADER_BYTES = 61;
const frameOf = (name) => recordSample(name).subarray(BATCH_HEADER_BYTES);
const [SMALL, LARGE] = [frameOf('v2 zstd'), frameOf('v2 zstd many-blocks')];

// The decoder is a library's, which checks little: a hang there would stop the whole window.
fuzz('damaged zstd data unpacks or is marked, and never hangs', (random) => {
  try {
    decompress('zstd', random.mutate(random.below(50) ? SMALL : LARGE), 2);
  } catch (error) {
    if (!(error instanceof BatchProblem)) throw error;
  }
});
