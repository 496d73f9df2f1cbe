import type { Config } from '@toolgate/contracts';
import type { TenantTransaction } from '../../database/tenant-context.ts';
import { newUserId } from './describe-user.ts';
import type { UserRow } from './user.entity.ts';

type Known = Pick<UserRow, 'id' | 'name' | 'email' | 'origin' | 'emailVerified' | 'removedAt'>;

const identityOf = (name: string | null, email: string) => `${name} ${email.toLowerCase()}`;
export const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

/**
 * Makes the rows match the config's `users`. Returns those who left it, and those whose entry now has another address.
 * A name that comes back gets its old id only with its old address: otherwise it may be someone else, who must not
 * inherit the first one's history.
 */
export async function followUsers(tx: TenantTransaction, users: Config['users']) {
  const known = await tx.rows<Known>(
    `SELECT id, name, email, origin, email_verified AS "emailVerified", removed_at AS "removedAt"
     FROM users ORDER BY id DESC`,
  );
  const listed = known.filter(({ name, removedAt }) => name !== null && !removedAt);
  const entryOf = ({ name }: Known) => (Object.hasOwn(users, name!) ? users[name!] : undefined);
  const moved = (row: Known) => entryOf(row)?.email.toLowerCase() !== row.email.toLowerCase();

  // An entry can describe someone who came by invitation or sign-in. Without it they go back to what they were.
  const released = new Set(listed.filter((row) => row.origin !== 'config' && moved(row)));
  const outsiders = known.filter(
    (row) => row.origin !== 'first_admin' && row.emailVerified && (row.name === null || released.has(row)),
  );
  const byAddress = new Map(outsiders.map(({ id, email }) => [email.toLowerCase(), id]));
  const present = new Map(listed.filter((row) => !released.has(row)).map((row) => [row.name!, row]));
  const former = new Map(
    known.filter((row) => row.removedAt).map(({ id, name, email }) => [identityOf(name, email), id]),
  );

  const changed = Object.entries(users)
    .filter(([name, { email }]) => present.get(name)?.email !== email)
    .map(([name, { email }]) => {
      const id = present.get(name)?.id ?? byAddress.get(email.toLowerCase()) ?? former.get(identityOf(name, email));
      return { id: id ?? newUserId(), name, email };
    });
  const removed = idsOf([...present.values()].filter((row) => !entryOf(row)));
  const readdressed = idsOf([...present.values()].filter((row) => entryOf(row) && moved(row)));

  await tx.rows('UPDATE users SET name = NULL WHERE id = ANY($1)', [idsOf([...released])]);
  await tx.rows('UPDATE users SET removed_at = now() WHERE id = ANY($1)', [removed]);
  await tx.rows(
    `INSERT INTO users (id, name, email, origin)
     SELECT *, 'config' FROM json_to_recordset($1) AS changed (id text, name text, email text)
     ON CONFLICT (tenant_id, id) DO UPDATE SET name = excluded.name, email = excluded.email, removed_at = NULL`,
    [JSON.stringify(changed)],
  );
  return { removed, readdressed };
}

/** The ids of those whose entry now has another role. Only one who is made an admin is sure to lose no right. */
export async function demoted(tx: TenantTransaction, before: Config['users'], after: Config['users']) {
  const names = Object.entries(after)
    .filter(([name, { role }]) => role !== 'admin' && Object.hasOwn(before, name) && before[name]!.role !== role)
    .map(([name]) => name);
  if (names.length === 0) return [];
  return idsOf(await tx.rows('SELECT id FROM users WHERE name = ANY($1) AND removed_at IS NULL', [names]));
}

/** Ends what another provider than this one said of people. Returns their ids. */
export async function followIssuer(tx: TenantTransaction, issuer: string | undefined): Promise<string[]> {
  return idsOf(
    await tx.rows(
      `UPDATE users SET groups = '{}', epoch = epoch + 1, status = CASE status
         WHEN 'unconfirmed' THEN 'active' WHEN 'disabled_at_provider' THEN 'disabled' ELSE status END
       WHERE issuer <> $1 RETURNING id`,
      [issuer ?? ''],
    ),
  );
}
