import { expect, test } from 'vitest';
import { identityFrom } from './claims.ts';

const read = (claims, groupsClaim = 'groups') =>
  identityFrom({ sub: 's', ...claims }, 'https://id.example.com', groupsClaim);

test('groups come from a list, one text, a path or a claim whose name holds dots', () => {
  expect(read({ groups: ['a', 7] }).groups).toEqual(['a']);
  expect(read({ groups: 'a' }).groups).toEqual(['a']);
  expect(read({ realm_access: { roles: ['a'] } }, 'realm_access.roles').groups).toEqual(['a']);
  expect(read({ 'https://example.com/groups': ['a'] }, 'https://example.com/groups').groups).toEqual(['a']);
  expect(read({}, 'realm_access.roles').groups).toEqual([]);
});

test('groups that were left out for their number are not taken for none', () => {
  expect(() => read({ _claim_names: { groups: 'src1' } })).toThrow('too many groups');
});

test.each([
  [{ email: 'a@example.com', email_verified: true }, true],
  [{ email: 'a@example.com', email_verified: 'false' }, false],
  [{ email: 'a@example.com', xms_edov: true }, true],
  [{ email: 'a@example.com' }, false],
  [{ preferred_username: 'a@example.com', email_verified: true }, false],
])('in %j the address is verified: %s', (claims, emailVerified) => {
  expect(read(claims)).toMatchObject({ email: 'a@example.com', emailVerified });
});

test.each([
  [{}, 's'],
  [{ uti: 'u', tid: 't', oid: 'o' }, 't/o'],
  [{ iss: 'https://login.example.com/t/v2.0', tid: 't', oid: 'o' }, 't/o'],
  [{ uti: 'u' }, null],
  [{ iss: 'https://login.example.com/t', tid: 't', oid: 'an organisation' }, 's'],
  [{ cid: 'client', uid: '00u1' }, '00u1'],
  [{ uid: '1000' }, 's'],
])('in %j the account is %s', (claims, account) => {
  expect(read(claims).account).toBe(account);
});
