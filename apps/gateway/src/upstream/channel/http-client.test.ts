import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Budget } from '../../memory/budget.ts';
import { HttpClient } from './http-client.ts';
import { Pace } from './pace.ts';

/** Sends one request to a server that answers with `respond`, and resolves when the first bytes are back. */
async function exchange(respond) {
  const server = createServer((_, response) => respond(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const results = { budget: new Budget(1e6, 1e6), owner: 'server', limit: 1e6 };
  const client = new HttpClient({ url: `http://127.0.0.1:${server.address().port}/` }, results, new Pace(1e6));
  onTestFinished(async () => {
    await client.close();
    server.close();
  });
  const [data, end, failed] = [vi.fn(() => 0), vi.fn(), vi.fn()];
  const hangUp = client.send({ method: 'POST', headers: {}, body: '{}' }, { response: () => ({ data, end }), failed });
  await vi.waitFor(() => expect(data).toHaveBeenCalled(), { timeout: 10_000, interval: 5 });
  return { hangUp, end, failed };
}

test('a response that stays open is hung up on after its grace, and its handler hears no more', async () => {
  let closed;
  const { hangUp, end, failed } = await exchange((response) => {
    closed = once(response, 'close');
    response.write('answer');
  });
  hangUp(10);
  await closed;
  expect([end.mock.calls, failed.mock.calls]).toEqual([[], []]);
});

test('no timer keeps a call in memory once its response has ended', async () => {
  let open;
  const { hangUp, end } = await exchange((response) => (open = response).write('answer'));
  const [started, cleared] = [vi.spyOn(globalThis, 'setTimeout'), vi.spyOn(globalThis, 'clearTimeout')];
  onTestFinished(() => void vi.restoreAllMocks());
  const graceTimers = () => started.mock.results.filter((_, at) => started.mock.calls[at][1] === 54_321);

  hangUp(54_321);
  open.end();
  await vi.waitFor(() => expect(end).toHaveBeenCalled(), { timeout: 10_000, interval: 5 });
  expect(cleared.mock.calls.some(([timer]) => timer === graceTimers()[0].value)).toBe(true);

  hangUp(54_321);
  expect(graceTimers()).toHaveLength(1);
});
