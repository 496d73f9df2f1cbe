import { CONTROL_PLANE_ID, type ConfigDocument, type PlaneFacts } from '@toolgate/contracts';
import type { Page } from '../../../api/paging.ts';
import { Service } from '../../../container.ts';
import type { TenantContext } from '../../../database/tenant-context.ts';
import { OwnChainService } from '../../audit/own-chain/own-chain.service.ts';
import { diffConfigs } from '../../config/diff.ts';
import { withIds } from '../../config/mentions.ts';
import { aliasesIn } from '../erasure/config-history.ts';
import { IdentityService } from '../identity.service.ts';
import { personalTables } from '../personal-data.ts';
import type { PersonExportArgs, TenantExportArgs } from '../privacy.types.ts';
import { lineOf, readSections, type Section, tableSection } from './sections.ts';

interface Version {
  version: number;
  document: ConfigDocument;
  author: string;
  created_at: Date;
}

const tableSections = (ids: string[] | null) =>
  Object.entries(personalTables).flatMap(([table, facts]) => (facts.exported ? tableSection(table, facts, ids) : []));

/** The next version of the config of which `describe` has something to say. One at a time, as each can be large. */
const versionSection =
  (describe: (version: Version, tx: TenantContext) => Promise<string | undefined> | string): Section =>
  (tenant, after) =>
    tenant.transaction(async (tx) => {
      for (let version = (Number.parseInt(after) || 0) + 1; ; version++) {
        const [found] = await tx.rows<Version>(
          'SELECT version, document::json, author, created_at FROM config_versions WHERE version = $1::bigint',
          [version],
        );
        if (!found) return [];
        const line = await describe(found, tx);
        if (line) return [{ key: String(version), line }];
      }
    });

/** The events about them, and those of the control plane in which they acted or approved. */
const eventSection =
  (ids: string[]): Section =>
  async (tenant, after, limit) => {
    const rows = await tenant.transaction((tx) =>
      tx.rows<{ position: number; line: Buffer }>(
        `SELECT position, line FROM audit_events WHERE position > $2 AND (user_id = ANY($1) OR (
           chain IN (SELECT first_position FROM audit_chains WHERE gateway_id = $4)
           AND EXISTS (SELECT FROM unnest($1::text[]) AS id WHERE position(id::bytea IN line) > 0)))
         ORDER BY position LIMIT $3`,
        [ids, Number.parseInt(after) || 0, Math.min(limit, 200), CONTROL_PLANE_ID],
      ),
    );
    return rows.map(({ position, line }) => ({
      key: String(position),
      line: lineOf('event', { line: line.toString() }),
    }));
  };

/** What is stored about a person or a tenant, as JSON Lines. */
@Service()
export class ExportService {
  constructor(
    private readonly identities: IdentityService,
    private readonly log: OwnChainService,
  ) {}

  async ofPerson(tenant: TenantContext, args: PersonExportArgs): Promise<Page<string>> {
    const accounts = await this.identities.accountsOf(tenant, args.user);
    const ids = accounts.map(({ id }) => id);
    const mentions = versionSection(async ({ version, document, created_at }, tx) => {
      const users = Object.entries(document.users ?? {});
      const underTheirNames = users.flatMap(([name, { email }]) =>
        accounts.some((own) => own.name === name) ? email : [],
      );
      const aliases = aliasesIn(document, accounts, await this.identities.aliasesAt(tx, underTheirNames));
      const entries = users.filter(([name]) => aliases.names.has(name));
      const rest = { ...document, users: {} };
      const namedAt = diffConfigs(rest, withIds(rest, aliases)).map(({ path }) => path);
      if (entries.length + namedAt.length === 0) return undefined;
      return lineOf('config', { version, created_at, users: Object.fromEntries(entries), namedAt });
    });
    await this.record(tenant, { event: 'person.exported', userId: ids[0] }, args);
    return readSections(tenant, [...tableSections(ids), mentions, eventSection(ids)], args);
  }

  /** The log is not among it: it has an export of its own, with a proof. */
  async ofTenant(tenant: TenantContext, args: TenantExportArgs): Promise<Page<string>> {
    await this.record(tenant, { event: 'tenant.exported' }, args);
    return readSections(tenant, [versionSection((version) => lineOf('config', version)), ...tableSections(null)], args);
  }

  /** Where people are pseudonymous every page reveals some, so a made-up cursor must not get one past the log. */
  private async record(tenant: TenantContext, facts: PlaneFacts, { after, reason }: TenantExportArgs): Promise<void> {
    const reveals = await this.identities.arePseudonymous(tenant);
    if (reveals || (reason && !after)) await this.identities.recordWithReason(tenant, facts, reason);
    else if (!after) await this.log.record(tenant, facts);
  }
}
