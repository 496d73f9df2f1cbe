import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:tls';
import { createCertificates, Loopback, TempDir } from '@toolgate/testkit';
import { expect, test, vi } from 'vitest';
import { proxyTrustOf, redisTlsOf, senderOf, ServerCertificate } from './index.ts';

test.each([
  [[], '192.0.2.1', '10.0.0.1'],
  [['0'], '192.0.2.1', '10.0.0.1'],
  [['1'], undefined, '10.0.0.1'],
  [['1'], '192.0.2.9, 192.0.2.1', '192.0.2.1'],
  [['2'], '192.0.2.9, 192.0.2.1, 10.0.0.2', '192.0.2.1'],
  [['10.0.0.0/24'], '192.0.2.9, 192.0.2.1, 10.0.0.2', '192.0.2.1'],
  [['10.0.1.1'], '192.0.2.1', '10.0.0.1'],
  [['1'], '192.0.2.1:50123', '192.0.2.1'],
  [['1'], '[2001:db8::1]:50123', '2001:db8::1'],
  [['1'], '2001:db8::1', '2001:db8::1'],
  [['1'], '<script>', '10.0.0.1'],
])('trusting %j, a request forwarded for %s comes from %s', (proxies, forwarded, sender) => {
  const request = { socket: { remoteAddress: '10.0.0.1' }, headers: { 'x-forwarded-for': forwarded } };
  expect(senderOf(request, proxyTrustOf(proxies))).toBe(sender);
});

test.each([[['true']], [['1', '10.0.0.1']], [['8080']], [['proxy.example.com']]])('%j names no proxies', (proxies) => {
  expect(() => proxyTrustOf(proxies)).toThrow('--trust-proxy is not valid');
});

test('a renewed certificate is served, and a half-written or missing one is not', async () => {
  await using dir = new TempDir();
  const { ca, server: first, client: second } = createCertificates(dir);
  const files = { cert: dir.join('server.pem'), key: dir.join('server.key') };
  const log = { info: vi.fn(), warn: vi.fn() };
  const certificate = await ServerCertificate.open(files, log);
  const server = createServer(certificate.pair, (socket) => socket.on('error', () => {}));
  certificate.keepFresh(server);
  await using listener = await new Loopback(server).start();
  const served = async () => {
    await certificate.reload();
    const socket = connect({ host: '127.0.0.1', port: listener.port, ca });
    await once(socket, 'secureConnect');
    const { subject } = socket.getPeerCertificate();
    socket.destroy();
    return subject.CN;
  };
  expect(certificate.endsAt).toEqual(new Date(new X509Certificate(first.cert).validTo));

  dir.write('server.pem', `\uFEFF${second.cert.replaceAll('\n', '\r\n')}`);
  expect([await served(), await served()]).toEqual(['server', 'server']);
  expect(log.warn).toHaveBeenCalledWith(expect.stringContaining('mismatch'));
  await expect(ServerCertificate.open(files, log)).rejects.toThrow('cannot be used with the key');

  dir.write('server.key', second.key);
  expect(await served()).toBe('client');
  rmSync(files.cert);
  expect(await served()).toBe('client');
});

test.each([
  ['rediss://:secret@cache.example.com:6380', { tls: { servername: 'cache.example.com' } }],
  ['rediss://[::1]', { tls: {} }],
  ['redis://cache.example.com', {}],
  ['/run/redis.sock', {}],
])('Redis at %s is dialled with %j', (url, options) => {
  expect(redisTlsOf(url)).toEqual(options);
});
