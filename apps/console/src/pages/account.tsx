import { Checkbox, Code, NativeSelect, PasswordInput, Text } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import type { Key } from '@toolgate/sdk';
import { useState } from 'react';
import { api } from '../api.ts';
import { day } from '../parts/day.ts';
import { Form, NewPassword } from '../parts/form.tsx';
import { RevokeRow } from '../parts/revoke-row.tsx';
import { Section } from '../parts/section.tsx';
import { ShownOnce } from '../parts/shown-once.tsx';
import { reloadMe, useMe } from '../shell/session.tsx';
import { AllowedApps } from './account-apps.tsx';
import { AccountSecurity } from './account-security.tsx';

const lifetimes = [
  { value: '1d', label: '1 day' },
  { value: '30d', label: '30 days' },
  { value: '365d', label: '1 year' },
];

function Password() {
  const { user } = useMe();
  const change = async (field: (name: string) => string) => {
    await api.session.changePassword({ current: field('current'), password: field('password') });
    return 'Your password is changed, and your other sessions have ended.';
  };
  if (!user.hasPassword)
    return <Text c="dimmed">You sign in through your identity provider, and have no password here.</Text>;
  return (
    <Form button="Change password" onSubmit={change}>
      <PasswordInput
        name="current"
        label="Current password"
        autoComplete="current-password"
        required
        withAsterisk={false}
      />
      <NewPassword email={user.email} />
    </Form>
  );
}

function KeyRow({ id, hint, sensitive, createdAt, expiresAt }: Key) {
  const what = `the key that ends in ${hint}`;
  const revoke = async () => confirm(`Revoke ${what}? This cannot be undone.`) && api.keys.revokeOwn(id).then(reloadMe);
  return (
    <RevokeRow what={what} onRevoke={revoke}>
      <Code>…{hint}</Code> made {day(createdAt)}, {expiresAt ? `ends ${day(expiresAt)}` : 'no end'}
      {sensitive && <b>, for sensitive actions too</b>}
    </RevokeRow>
  );
}

function Keys() {
  const { keys, permissions } = useMe();
  const [made, setMade] = useState<{ secret: string; key: Key }>();
  // A step-up at the provider loads the page anew.
  const [terms, choose, forget] = useSessionStorage({
    key: 'new key',
    defaultValue: { expiresIn: '30d', sensitive: false },
  });
  const maySensitive = permissions.includes('audit:read');
  const create = async () => {
    setMade(await api.keys.createPersonal({ ...terms, sensitive: maySensitive && terms.sensitive }));
    forget();
    await reloadMe();
  };
  return (
    <>
      <Text size="sm" c="dimmed">
        A key lets the <Code>toolgate</Code> command or a script use the API with your rights.
      </Text>
      {keys.map((key) => (
        <KeyRow key={key.id} {...key} />
      ))}
      {made && keys.some(({ id }) => id === made.key.id) && (
        <ShownOnce advice="Copy your key now. It is not shown again." secret={made.secret} />
      )}
      <Form button="Make a key" onSubmit={create}>
        <NativeSelect
          label="Lifetime of a new key"
          data={lifetimes}
          value={terms.expiresIn}
          onChange={({ target }) => choose({ ...terms, expiresIn: target.value })}
        />
        {maySensitive && (
          <Checkbox
            checked={terms.sensitive}
            onChange={({ target }) => choose({ ...terms, sensitive: target.checked })}
            label="Allow sensitive actions"
            description="Without asking you, it can then export the audit log and, if you are an admin, make keys, grant admin rights and delete users."
          />
        )}
      </Form>
    </>
  );
}

export const AccountPage = () => (
  <>
    <Section title="Password">
      <Password />
    </Section>
    <AccountSecurity />
    <Section title="Apps that you have allowed">
      <AllowedApps />
    </Section>
    <Section title="Personal keys">
      <Keys />
    </Section>
  </>
);
