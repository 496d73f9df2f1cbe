/** Below this many characters, a copy costs less than keeping a piece apart. */
const LONG = 16 * 1024;

export type Text = string | Rope;

/**
 * A message that is put together for sending. Its long pieces go straight into its bytes: joined as a string first, each
 * would be copied on the heap, and bring the next collection nearer.
 */
export class Rope {
  length = 0;
  #pieces: string[] | undefined;
  #tail = '';

  constructor(start: Text = '') {
    this.add(start);
  }

  add(text: Text): this {
    if (typeof text !== 'string') {
      if (text.#pieces) for (const piece of text.#pieces) this.add(piece);
      return this.add(text.#tail);
    }
    this.length += text.length;
    if (text.length < LONG) this.#tail += text;
    else {
      (this.#pieces ??= []).push(this.#tail, text);
      this.#tail = '';
    }
    return this;
  }

  toString(): string {
    return this.#pieces?.reduceRight((rest, piece) => piece + rest, this.#tail) ?? this.#tail;
  }

  toBuffer(): Buffer {
    if (!this.#pieces) return Buffer.from(this.#tail);
    const pieces = [...this.#pieces, this.#tail];
    const bytes = Buffer.allocUnsafe(pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0));
    let written = 0;
    for (const piece of pieces) written += bytes.write(piece, written);
    return bytes;
  }
}
