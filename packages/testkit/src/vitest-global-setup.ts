import { SHARED_PLANE_VARIABLE, startControlPlane } from './system/control-plane.ts';

/** One control plane serves the whole run; each test has a tenant of its own in it. */
export default async function shareControlPlane() {
  const plane = await startControlPlane({
    flags: ['--allow-private-host', '127.0.0.1', '--recheck-interval', '1s'],
    env: { NODE_OPTIONS: `--import ${new URL('cheap-passwords.mjs', import.meta.url).href}` },
  });
  process.env[SHARED_PLANE_VARIABLE] = JSON.stringify({ url: plane.url, operatorKey: plane.operatorKey });
  return () => plane[Symbol.asyncDispose]();
}
