import {
  acceptInvitation,
  atLocalhost,
  byPasskey,
  byPassword,
  byProvider,
  byRecoveryCode,
  byTotp,
  createTenant,
  enrolPasskey,
  enrolRecoveryCodes,
  enrolTotp,
  PASSWORD,
  runCli,
  sharedControlPlane,
  signInAgain,
  startIdentityProvider,
} from '@toolgate/testkit';
import { expectShown, phone, press, suiteBrowser } from '@toolgate/testkit/pages';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, expect, test } from 'vitest';

const accounts = {
  dana: { email: 'dana@example.com', groups: ['support'] },
  lee: { email: 'lee@example.com', groups: ['support'] },
};
const suite = suiteOwner();
const { open } = suiteBrowser();
let acme, provider;

beforeAll(async () => {
  provider = suite.own(await startIdentityProvider(sharedControlPlane().url, accounts));
  acme = await createTenant(sharedControlPlane());
  const identity = provider.config({ support: 'employee' });
  await acme.api.config.apply(JSON.stringify({ tenant: acme.slug, identity }));
  await acme.api.planeSecrets.set({ name: 'OIDC_SECRET', origin: provider.issuer, value: provider.clientSecret });
});

const keysOn = (page) => page.getByRole('button', { name: 'Revoke the key' }).count();

async function accountOf(name, { at = (url) => url, ...options } = {}) {
  const { url } = await acme.api.users.invite(`${name}@example.com`, { role: 'admin' });
  const { cookie } = await acceptInvitation(url);
  return open(at(`${acme.url}/account`), { ...options, cookie });
}

async function danasAccount() {
  const page = await open(`${acme.url}/account?tenant=${acme.slug}`);
  await press(page, 'Continue with');
  await provider.logIn(page, 'dana');
  await expectShown(page, 'Personal keys');
  return page;
}

test('by password, with the keyboard on a phone, after giving up once and mistyping once', async () => {
  const page = await accountOf('pat', { viewport: phone, colorScheme: 'dark' });
  await expectShown(page, 'Passkeys do not work at an IP address', 'passkeys-at-an-address');
  await page.getByLabel('Allow sensitive actions').check();
  await page.getByRole('button', { name: 'Make a key' }).press('Enter');
  await expectShown(page, 'Your password');
  await page.getByRole('dialog').getByLabel('Your password').press('Escape');
  await expectShown(page, 'nothing was done');

  await byPassword('not the password')(page, 'Make a key');
  await expectShown(page, 'The password is wrong', 'step-up-password');
  expect(await keysOn(page)).toBe(0);
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type(`${PASSWORD}\n`);
  await expectShown(page, 'for sensitive actions too', 'personal-keys');
});

test('by authenticator app, which can then be removed', async () => {
  const page = await accountOf('toni', { viewport: phone });
  await byPassword()(page, 'Add an authenticator app');
  await expectShown(page, 'Scan this', 'totp-enrolment');
  await press(page, 'Cancel');

  await byTotp(await enrolTotp(page))(page, 'Make a key');
  await expectShown(page, 'Copy your key');

  await press(page, 'Remove My app');
  await expectShown(page, 'Code from your authenticator app', 'step-up-totp');
  await page.keyboard.press('Escape');
  await page.reload();
  await byPassword()(page, 'Remove My app');
  await expect.poll(() => page.getByText('My app').count()).toBe(0);
});

test('by recovery code, which is shown once and works once', async () => {
  const page = await accountOf('rene', { viewport: phone });
  const [code] = await enrolRecoveryCodes(page);
  await expectShown(page, code, 'recovery-codes');
  await byRecoveryCode([code])(page, 'Make a key');
  await expectShown(page, 'Copy your key');

  await expectShown(page, 'You have 9');
  await page.reload();
  await expectShown(page, 'You have 9');
  expect(await page.getByText('Keep these').count()).toBe(0);
  await byRecoveryCode([code])(page, 'Make a key');
  await expectShown(page, 'was used already');
});

test('by passkey, only while the device verifies its user', async () => {
  const page = await accountOf('paz', { at: atLocalhost });
  const device = await enrolPasskey(page);
  await byPasskey()(page, 'Make a key');
  await expectShown(page, 'Copy your key');
  await expectShown(page, 'My passkey', 'account-security');

  await device.setVerified(false);
  await byPasskey()(page, 'Make a key');
  await expectShown(page, 'Your device gave no passkey', 'step-up-passkey');
  expect(await keysOn(page)).toBe(1);
});

test('by a fresh sign-in at the provider, which leads back to the same page and serves one purpose', async () => {
  const page = await danasAccount();
  const here = page.url();
  await page.getByLabel('Lifetime of a new key').selectOption('1d');
  await signInAgain(page, 'Make a key', provider, 'dana');
  await expectShown(page, 'You are confirmed', 'back-from-provider');
  expect(page.url()).toBe(here);
  await press(page, 'Back to the page');
  await expect.poll(() => page.getByLabel('Lifetime of a new key').inputValue()).toBe('1d');

  await press(page, 'Make recovery codes');
  await expectShown(page, 'Sign in again at your identity provider', 'step-up-provider');
  await press(page, 'Close');
  await press(page, 'Make a key');
  await expectShown(page, 'Copy your key');

  expect(await enrolRecoveryCodes(page, byProvider(provider, 'dana'))).toHaveLength(10);
});

test('another account at the provider proves nothing, and does not take over the session', async () => {
  const page = await danasAccount();
  await signInAgain(page, 'Make a key', provider, 'lee');
  await expectShown(page, 'as someone else');
  await expectShown(page, 'dana@example.com');
});

test('a provider that only remembers the person proves nothing', async () => {
  const page = await danasAccount();
  const signedInAt = Date.now();
  await page.route(`${provider.issuer}/auth?*`, (route) => {
    const url = new URL(route.request().url());
    url.searchParams.delete('prompt');
    url.searchParams.set('max_age', '3600');
    return route.fulfill({ status: 302, headers: { location: url.href } });
  });
  await expect.poll(() => Date.now() - signedInAt).toBeGreaterThan(3000);
  await press(page, 'Make a key');
  await press(page, 'Sign in again');
  await expectShown(page, 'did not say that you signed in just now');
});

test('the command line makes plain and sensitive personal keys, and only the latter makes more', async () => {
  const run = (key, ...args) => runCli([...args, '--json'], { env: { TOOLGATE_URL: acme.url, TOOLGATE_KEY: key } });
  const make = async (...flags) => (await run(acme.adminKey, 'keys', 'create', '--personal', ...flags)).json()[0].key;
  const [plain, sensitive] = await Promise.all([make(), make('--sensitive')]);

  expect((await run(plain, 'keys', 'create', '--personal', '--sensitive')).stderr).toContain('not made for sensitive');
  expect((await run(sensitive, 'users', 'reset-step-up', 'admin@example.com')).json()).toMatchObject([
    { role: 'admin' },
  ]);
});
