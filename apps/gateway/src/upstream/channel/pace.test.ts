import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pace } from './pace.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** The share of ten seconds that goes to a stream whose every chunk takes 10 ms to read. */
function shareOf({ answerEvery = Infinity, valve = { waiting: false } }) {
  const pace = new Pace(64e6);
  const flow = { paused: false, pause: () => (flow.paused = true), resume: () => (flow.paused = false) };
  let chunks = 0;
  for (const end = performance.now() + 10_000; performance.now() < end;) {
    const { paused } = flow;
    pace.begin();
    vi.advanceTimersByTime(10);
    if (paused) continue;
    if (++chunks % answerEvery === 0) pace.answered(answerEvery * 1e6);
    pace.end(65_536, flow, valve);
  }
  return chunks / 1000;
}

test('output that answers nothing gets a small share of the time, and is still read', () => {
  expect(shareOf({})).toSatisfy((share) => share > 0.04 && share < 0.08);
});

test.each([1, 10])('output with an answer in every %i chunks is never held back', (answerEvery) => {
  expect(shareOf({ answerEvery })).toBe(1);
});

test('a stream that waits for memory stays paused', () => {
  expect(shareOf({ valve: { waiting: true } })).toBeLessThan(0.02);
});

/** How many of these megabytes are read without a pause, in pieces of large messages that cost 5 ms a megabyte. */
function megabytesRead(pace, megabytes) {
  const flow = { pause: vi.fn(), resume() {} };
  let read = 0;
  for (; read < megabytes && flow.pause.mock.calls.length === 0; read++) {
    pace.begin();
    vi.advanceTimersByTime(5);
    pace.end(1e6, flow, { hasRoom: true });
  }
  return read;
}

test('large answers that arrive side by side are never held back', () => {
  const pace = new Pace(128e6);
  for (let round = 0; round < 5; round++) {
    expect(megabytesRead(pace, 4 * 32)).toBe(4 * 32);
    for (let each = 0; each < 4; each++) pace.answered(32e6 / 3);
  }
});

test('large messages that never become answers use up their credit', () => {
  expect(megabytesRead(new Pace(128e6), 1000)).toBeLessThan(160);
});
