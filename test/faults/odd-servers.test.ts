import {
  deploy,
  isRunning,
  never,
  open,
  outcomeOf,
  refusalOf,
  startUpstream,
  until,
  Upstream,
} from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, describe, expect, test } from 'vitest';

const suite = suiteOwner();
const declared = new Map();
let acme, ada;

/** A server of the one gateway that the tests share. */
function serverWith(script, changes = {}) {
  const alias = `odd${declared.size}`;
  const server = Object.assign(suite.own(new Upstream({ tools: { echo: {} }, ...script })), {
    alias,
    call: (tool) => ada.call(`${alias}__${tool}`),
  });
  declared.set(server, changes);
  return server;
}

beforeAll(async () => {
  const servers = {};
  for (const [server, changes] of declared) servers[server.alias] = (await server.start()).config(changes);
  acme = suite.own(await deploy({ servers }));
  ada = await acme.connect();
  const isListed = (names, { alias }) => names.some((name) => name.startsWith(`${alias}__`));
  await until('the tools of every server that can be reached', async () => {
    const names = await ada.toolNames();
    return [...declared].every(([server, { headers }]) => headers || isListed(names, server));
  });
});

const unprintable = { toString: 1 };

describe.each(['stdio', 'http'])('a %s server', (transport) => {
  function babble(_, call) {
    call.write(JSON.stringify({ jsonrpc: '2.0', id: unprintable, result: {} }));
    call.notify('notifications/progress', { progressToken: unprintable, progress: 1 });
    call.notify('notifications/resources/updated', { uri: unprintable });
    return 'done';
  }
  const babbling = serverWith({ transport, tools: { babble: { run: babble } } });

  test('that sends values of the wrong type harms nobody', async () => {
    expect(outcomeOf(await babbling.call('babble'))).toBe('success');
  });

  const before = (call) => {
    if (call.method !== 'server/discover') return undefined;
    call.write(JSON.stringify({ jsonrpc: '2.0', id: call.id, result: null }));
    return never;
  };
  const intercept = (_, response, message) =>
    message?.method === 'server/discover' && Boolean(response.writeHead(500).end('Internal Server Error'));
  const odd = serverWith({ transport, before, intercept }, { shared: true });

  test('that answers the era probe with nonsense is served, and leaves no spare session', async () => {
    expect(outcomeOf(await odd.call('echo'))).toBe('success');
    await expect.poll(() => odd.sessions.filter((session) => session.open)).toHaveLength(1);
  });
});

describe('a process that ignored the era probe', () => {
  let broken = false;
  const before = ({ method }) => {
    if (broken && method === 'tools/list') throw new Error('Out of order');
    return method === 'server/discover' ? never : undefined;
  };
  const odd = serverWith({ transport: 'stdio', before }, { shared: true });

  test('still ends when it is replaced', async () => {
    const { pid } = odd.sessions[0].process;

    broken = true;
    await odd.notify('notifications/tools/list_changed');

    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});

describe('a server whose other lists fail', () => {
  const intercept = (_, response, message) =>
    /^(prompts|resources)\//.test(message?.method) && Boolean(response.writeHead(500).end());
  const odd = serverWith({ intercept });

  test('still has working tools', async () => {
    expect(outcomeOf(await odd.call('echo'))).toBe('success');
  });
});

describe('an HTTP+SSE server that forgets a session but keeps its stream', () => {
  const odd = serverWith({ transport: 'sse' });

  test('gets a new session', async () => {
    await odd.call('echo');

    odd.calls[0].session.open = false;

    expect(outcomeOf(await odd.call('echo'))).toBe('success');
    expect(odd.calls).toHaveLength(2);
  });
});

describe("a caller's session that has stopped answering", () => {
  const before = ({ method, params, session }) => {
    session.state.stuck ||= method === 'tools/call' && params.name === 'jam';
    return session.state.stuck ? never : undefined;
  };
  const odd = serverWith({ before, tools: { jam: {}, echo: {} } }, { timeout: '1s' });

  test('is replaced', async () => {
    const echo = () => odd.call('echo').then(outcomeOf);
    // Opening a session counts towards the short timeout.
    await expect.poll(echo).toBe('success');
    expect(refusalOf(await odd.call('jam'))).toMatchObject({ code: 'TIMEOUT', mayHaveRun: true });

    await expect.poll(() => odd.calls.at(-1).session.open, { timeout: 20_000 }).toBe(false);
    await expect.poll(echo).toBe('success');
  });
});

describe('a flood of requests from a server that takes no answers', () => {
  let answers = 0;
  const intercept = (_, __, message) => message?.result !== undefined && ++answers > 0;
  const run = (_, call) => {
    for (let id = 0; id < 900; id++) call.write(JSON.stringify({ jsonrpc: '2.0', id, method: 'ping' }));
    return 'done';
  };
  const odd = serverWith({ intercept, tools: { flood: { run }, echo: {} } });

  test('holds few connections', async () => {
    await odd.call('flood');
    await until('the first answers', () => answers >= 100);
    await odd.call('echo');

    expect(answers).toBeLessThanOrEqual(128);
  });
});

test('a list whose pages never end is given up by its size', async () => {
  let pages = 0;
  const description = 'x'.repeat(8_000_000);
  const intercept = (_, response, message) => {
    if (message?.method !== 'tools/list') return false;
    const result = { tools: [{ name: `tool${++pages}`, description }], nextCursor: String(pages) };
    // Ends at last, so that a gateway without the limit fails this test and not the machine.
    const body = { jsonrpc: '2.0', id: message.id, result: pages < 30 ? result : undefined };
    return Boolean(response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body)));
  };
  await using odd = await startUpstream({ intercept });
  await using own = await deploy({ servers: { odd } });

  await expect.poll(() => own.gateway.logs).toMatch(/lists more than the limit of \d+ bytes/);
});

test('the operator sets how many tools a server may have', async () => {
  await using odd = await startUpstream({ tools: { a: {}, b: {}, c: {} } });
  await using own = await deploy({ servers: { odd } }, { flags: ['--max-server-tools', '2'] });

  expect(own.gateway.logs).toContain('lists more than the limit of 2 tools');
});

describe('HTTP 404 with an ordinary JSON-RPC error', () => {
  let runs = 0;
  const intercept = (_, response, message) => {
    const code = { 'resources/templates/list': -32601, 'tools/call': -32602 }[message?.method];
    if (!code) return false;
    if (message.method === 'tools/call') runs++;
    const body = JSON.stringify({ jsonrpc: '2.0', id: message.id, error: { code, message: 'Not found' } });
    return Boolean(response.writeHead(404, { 'content-type': 'application/json' }).end(body));
  };
  const odd = serverWith({ intercept });

  test('is an answer, so the call is not repeated', async () => {
    expect((await odd.call('echo')).error).toEqual({ code: -32602, message: 'Not found' });
    expect(runs).toBe(1);
  });
});

describe.each([
  ['a tool that has run', ['tools/call'], 1, 'error -32000'],
  ['a server that has forgotten it', ['tools/call', 'ping'], 1, 'success'],
])('HTTP 400 about a session id, from %s', (_, refused, runs, outcome) => {
  let session;
  let ranAndRefused = 0;
  const intercept = (request, response, message) => {
    if (message?.method === 'tools/call') session ??= request.headers['mcp-session-id'];
    if (request.headers['mcp-session-id'] !== session || !refused.includes(message?.method)) return false;
    if (!refused.includes('ping')) ranAndRefused++;
    const body = JSON.stringify({
      jsonrpc: '2.0',
      id: message.id,
      error: { code: -32000, message: 'No valid session ID' },
    });
    return Boolean(response.writeHead(400, { 'content-type': 'application/json' }).end(body));
  };
  const odd = serverWith({ intercept });

  test('runs the call once', async () => {
    expect(outcomeOf(await odd.call('echo'))).toBe(outcome);
    expect(ranAndRefused + odd.calls.length).toBe(runs);
  });
});

describe('an answer that comes on the GET stream after HTTP 202', () => {
  const intercept = (request, response, message) => {
    if (message?.method !== 'tools/call') return false;
    const { channel } = odd.sessions.find(({ id }) => id === request.headers['mcp-session-id']);
    const answer = JSON.stringify({ jsonrpc: '2.0', id: message.id, result: { content: [] } });
    response.writeHead(202).end(() => setTimeout(() => channel.write(answer), 50));
    return true;
  };
  const odd = serverWith({ intercept });

  test('arrives', async () => {
    expect(outcomeOf(await odd.call('echo'))).toBe('success');
  });
});

test('a process that closes its output but lives on fails its call at once, and is ended', async () => {
  const program = `
    const say = (id, body) => require('fs').writeSync(1, JSON.stringify({ jsonrpc: '2.0', id, ...body }) + '\\n');
    const results = {
      initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} } },
      'tools/list': { tools: [{ name: 'hush', inputSchema: { type: 'object' } }] },
    };
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      if (method === 'tools/call') require('fs').closeSync(1);
      else if (id) say(id, results[method] ? { result: results[method] } : { error: { code: -32601, message: 'No' } });
    });`.replaceAll(/\n\s*/g, ' ');
  const command = [process.execPath, '-e', program];
  await using own = await deploy({
    servers: { odd: { command, trust: 'verified', timeout: '5s', tools: { hush: open } } },
  });

  const reply = await (await own.connect()).call('odd__hush');

  expect(refusalOf(reply)).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', mayHaveRun: true });
});

describe('a configured header that cannot be sent', () => {
  const odd = serverWith({}, { headers: { 'Keep-Alive': 'timeout=5' } });

  test('is named as the cause', async () => {
    await expect.poll(async () => (await acme.health())[odd.alias]?.problem).toContain('one of its headers');
  });
});

describe('a result of too many blocks', () => {
  const run = () => ({ content: Array.from({ length: 500_001 }, () => ({})) });
  const odd = serverWith({ tools: { flood: { run } } });

  test('is refused, and audited as that', async () => {
    const reply = await odd.call('flood');
    expect(refusalOf(reply)).toMatchObject({ code: 'TOO_LARGE', mayHaveRun: true });
    expect(await acme.auditEventOf(reply)).toMatchObject({ result: 'error', reason: 'TOO_LARGE' });
  });
});
