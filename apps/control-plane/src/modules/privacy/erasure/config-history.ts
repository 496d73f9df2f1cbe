import { hash } from 'node:crypto';
import type { ConfigDocument } from '@toolgate/contracts';
import type { TenantTransaction } from '../../../database/tenant-context.ts';
import type { ConfigChange } from '../../config/config.types.ts';
import { type Aliases, aliasesOf, pathWithIds, withIds } from '../../config/mentions.ts';
import type { Identity } from '../identity.service.ts';

/**
 * How one version of the config names the person. A name may have been someone else's in its time, which shows in its
 * address; an address that is nobody else's is one that the person had earlier.
 */
export function aliasesIn({ users = {} }: ConfigDocument, accounts: Identity[], everyone: Aliases): Aliases {
  const own = aliasesOf(accounts);
  const listed = Object.entries(users).flatMap(([name, { email }]) => {
    const address = email.toLowerCase();
    const id = own.addresses.get(address) ?? (everyone.addresses.has(address) ? undefined : own.names.get(name));
    return id ? { id, name, email } : [];
  });
  return aliasesOf([...accounts.map(({ id, email }) => ({ id, email, name: null })), ...listed]);
}

/** Puts ids in place of the person in every version, one at a time. Needs the owner's rights. Returns each alias found. */
export async function rewriteHistory(tx: TenantTransaction, accounts: Identity[], everyone: Aliases): Promise<Aliases> {
  const found = aliasesOf(accounts);
  let namesBefore = new Map<string, string>();
  for (let version = 0; ; version++) {
    const at = [tx.tenantId, version];
    const [stored] = await tx.rows<{ document: string; changes: string }>(
      'SELECT document, changes FROM config_versions WHERE tenant_id = $1 AND version = $2',
      at,
    );
    if (!stored) return found;
    const written = JSON.parse(stored.document) as ConfigDocument;
    const aliases = aliasesIn(written, accounts, everyone);
    for (const [name, id] of aliases.names) found.names.set(name, id);
    for (const [address, id] of aliases.addresses) found.addresses.set(address, id);

    const rewritten = withIds(written, { ...aliases, addresses: found.addresses });
    const document = rewritten === written ? stored.document : JSON.stringify(rewritten);
    // A change can be their removal.
    const names = new Map([...namesBefore, ...aliases.names]);
    const changes = JSON.stringify(
      (JSON.parse(stored.changes) as ConfigChange[]).map(({ path, kind }) => ({
        path: pathWithIds(path, { names }),
        kind,
      })),
    );
    namesBefore = aliases.names;
    if (document === stored.document && changes === stored.changes) continue;
    await tx.rows(
      'UPDATE config_versions SET document = $3, digest = $4, changes = $5 WHERE tenant_id = $1 AND version = $2',
      [...at, document, hash('sha256', document), changes],
    );
  }
}
