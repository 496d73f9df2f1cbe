import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Rope } from './rope.ts';

const piece = fc
  .tuple(fc.constantFrom('', 'a', 'é', '😀', '"\ud83d"'), fc.constantFrom(1, 9000, 20_000))
  .map(([unit, times]) => unit.repeat(times));
const ropeOf = (texts) => texts.reduce((rope, text) => rope.add(text), new Rope());

test('a rope, of ropes too, gives the text and the bytes of its pieces joined', () => {
  fc.assert(
    fc.property(fc.array(fc.array(piece, { maxLength: 4 }), { maxLength: 4 }), (groups) => {
      const [rope, joined] = [ropeOf(groups.map(ropeOf)), groups.flat().join('')];
      expect(rope.length).toBe(joined.length);
      expect(rope.toString()).toBe(joined);
      expect(rope.toBuffer().equals(Buffer.from(joined))).toBe(true);
    }),
    { seed: 7, numRuns: 100 },
  );
});
