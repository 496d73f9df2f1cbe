import { createInterface } from 'node:readline/promises';
import { buffer } from 'node:stream/consumers';
import { MAX_SECRET_BYTES } from '@toolgate/contracts';
import { decodeText, isGarbled } from '@toolgate/contracts/text';
import { readText } from '../files.ts';
import { UsageError } from '../terminal/failure.ts';

/** Without an output, readline shows nothing of what is typed. */
async function prompt(name: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`Value of ${name} (hidden): `);
  const lines: string[] = [];
  // Lines that were pasted together arrive before the timer fires.
  terminal.on('line', (line) => lines.push(line) === 1 && setTimeout(() => terminal.close(), 50));
  await new Promise((resolve) => terminal.once('close', resolve));
  process.stderr.write('\n');
  return lines.join('\n');
}

/** Trimmed, like a file in a gateway's secrets folder. */
export async function readValue(name: string, file: string | undefined): Promise<string> {
  const given = file
    ? readText(file, 2 ** 20)
    : process.stdin.isTTY
      ? prompt(name)
      : buffer(process.stdin).then(decodeText);
  const value = (await given).trim();
  const refuse = (cause: string, remedy: string) => new UsageError('INVALID_SECRET', `The value ${cause}.`, remedy);
  if (!value) throw refuse('is empty', 'Type it at the prompt, pipe it in, or name a file with --file.');
  if (isGarbled(value)) throw refuse('is not UTF-8 text', 'Save it as UTF-8, or encode it as base64.');
  if (Buffer.byteLength(value) <= MAX_SECRET_BYTES) return value;
  throw refuse(`is larger than ${MAX_SECRET_BYTES / 1024} KiB`, "Put it in the gateway's secrets folder instead.");
}
