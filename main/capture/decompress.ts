import { gunzipSync } from 'node:zlib';
import { MAX_BATCH_BYTES } from '../../shared/limits.ts';
import { type Codec, corrupt, type Decompress } from '../../shared/records/batch.ts';
import { unlz4, unlz4Briefly } from '../../shared/records/codecs/lz4.ts';
import { tooLarge } from '../../shared/records/codecs/output.ts';
import { unsnappy } from '../../shared/records/codecs/snappy.ts';
import { unzstd } from '../../shared/records/codecs/zstd.ts';

function gunzip(bytes: Uint8Array): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BATCH_BYTES });
  } catch (error) {
    return error instanceof RangeError ? tooLarge() : corrupt('The gzip data is damaged');
  }
}

const DECOMPRESSORS: Record<Codec, (bytes: Uint8Array, magic: number) => Uint8Array> = {
  none: (bytes) => bytes,
  gzip: gunzip,
  snappy: unsnappy,
  lz4: unlz4,
  zstd: unzstd,
};

export const decompress: Decompress = (codec, bytes, magic) => DECOMPRESSORS[codec](bytes, magic);

/** Its result may be overwritten by its next call. */
export const decompressBriefly: Decompress = (codec, bytes, magic) =>
  codec === 'lz4' ? unlz4Briefly(bytes, magic) : decompress(codec, bytes, magic);
