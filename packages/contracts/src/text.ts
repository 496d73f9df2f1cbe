import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/** The text of a file that a person saved. Windows PowerShell and Notepad may have made it UTF-16. */
export const decodeText = (bytes: Uint8Array, options?: { fatal: boolean }): string =>
  new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', options).decode(bytes);

/** Whether the bytes were in another encoding, or no text at all. */
export const isGarbled = (text: string): boolean => /[\0\uFFFD]/.test(text);
