import { createHmac, hash } from 'node:crypto';

const BLOCK_BYTES = 64;
/** Above this, copying the text behind the key costs more than a native object. */
const SHORT_TEXT = 4096;

/**
 * HMAC-SHA-256 in hex, for a key of 64 ASCII characters. `createHmac` makes a native object each time, which costs
 * a call several times as much as these two hashes.
 */
export function hmacWith(key: string): (text: string) => string {
  const padded = (mask: number) => Buffer.from(Buffer.from(key, 'ascii').map((byte) => byte ^ mask));
  const inner = padded(0x36).toString('ascii');
  const outer = Buffer.concat([padded(0x5c)], BLOCK_BYTES + 32);
  return (text) => {
    if (text.length > SHORT_TEXT) return createHmac('sha256', key).update(text).digest('hex');
    outer.write(hash('sha256', inner + text), BLOCK_BYTES, 'hex');
    return hash('sha256', outer);
  };
}
