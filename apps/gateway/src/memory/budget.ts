interface Claim {
  owner: string;
  bytes: number;
  granted(): void;
}

/**
 * Bytes that callers, or servers, may have the gateway hold. An owner may hold no more than is left for the others, so
 * one alone gets half, and a greedy one never takes the last of it.
 */
export class Budget {
  /** The most that one owner can hold. */
  readonly mostForOne: number;
  #free: number;
  readonly #held = new Map<string, number>();
  readonly #waiting = new Set<Claim>();

  /** It grows to suit the `largest` claim. */
  constructor(size: number, largest: number) {
    this.#free = Math.max(size, 2 * largest);
    this.mostForOne = this.#free / 2;
  }

  fits(owner: string, bytes: number): boolean {
    return (this.#held.get(owner) ?? 0) + bytes <= this.#free;
  }

  /** Calls `granted` once there is room, which may be at once. The result gives the room back, or gives up waiting. */
  claim(owner: string, bytes: number, granted = () => {}): () => void {
    const claim = { owner, bytes, granted };
    let released = false;
    if (this.fits(owner, bytes)) this.#grant(claim);
    else this.#waiting.add(claim);
    return () => {
      if (released) return;
      released = true;
      if (this.#waiting.delete(claim)) return;
      this.#book(owner, -bytes);
      for (const next of this.#waiting) if (this.fits(next.owner, next.bytes)) this.#grant(next);
    };
  }

  #grant(claim: Claim): void {
    this.#waiting.delete(claim);
    this.#book(claim.owner, claim.bytes);
    claim.granted();
  }

  #book(owner: string, bytes: number): void {
    const held = (this.#held.get(owner) ?? 0) + bytes;
    if (held > 0) this.#held.set(owner, held);
    else this.#held.delete(owner);
    this.#free -= bytes;
  }
}
