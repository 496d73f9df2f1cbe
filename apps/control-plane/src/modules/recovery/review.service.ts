import { hash } from 'node:crypto';
import type { BundleDocument } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ClosureService } from '../budgets/closure.service.ts';
import { differencesOf } from '../config/diff.ts';
import { redact } from '../config/redact.ts';
import { BundleService } from '../sync/bundle.service.ts';
import type { Recovery, RecoveryChange } from './recovery.types.ts';

type Contents = Pick<BundleDocument, 'config' | 'keys' | 'items' | 'secrets'>;

/** As it was signed: parsing would fill the config with defaults. */
const contentsOf = (jws: string): Contents => JSON.parse(Buffer.from(jws.split('.')[1]!, 'base64url').toString());

const besidesConfig = ({ keys, items, secrets = [] }: Contents) =>
  new Map([
    ...keys.map(({ agent, id }) => [`keys.${agent}.${id}`, id] as const),
    ...items.flatMap(({ server, name, pin }) => (pin ? [[`pins.${server}.${name}`, pin.digest] as const] : [])),
    ...secrets.map(({ name, sealed }) => [`secrets.${name}`, hash('sha256', sealed)] as const),
  ]);

function* changesOf(group: string, held: Contents, next: Contents): Iterable<RecoveryChange> {
  for (const { path, kind, keys, before, after } of differencesOf(held.config, next.config)) {
    yield { group, path, kind, before: redact(before, keys), after: redact(after, keys) };
  }
  const [had, has] = [besidesConfig(held), besidesConfig(next)];
  for (const path of new Set([...had.keys(), ...has.keys()])) {
    const [before, after] = [had.get(path), has.get(path)];
    if (before !== after)
      yield { group, path, kind: before ? (after ? 'changed' : 'removed') : 'added', before, after };
  }
}

/** Shows an admin what gateways would get in place of what they enforce. */
@Service()
export class ReviewService {
  constructor(
    private readonly bundles: BundleService,
    private readonly budgets: ClosureService,
  ) {}

  pending(tenant: TenantContext): Promise<Recovery | undefined> {
    return tenant.transaction(async (tx) => {
      const [recovery] = await tx.rows<Pick<Recovery, 'startedAt' | 'takenBack' | 'unheardGateways'>>(
        `SELECT started_at AS "startedAt", taken_back AS "takenBack",
           ARRAY(SELECT name FROM gateways JOIN gateway_leases ON gateway_id = id
                 WHERE NOT heard AND revoked_at IS NULL AND retired_at IS NULL ORDER BY name) AS "unheardGateways"
         FROM recoveries WHERE accepted_at IS NULL`,
      );
      if (!recovery) return undefined;
      const changes = await this.changes(tx);
      return {
        ...recovery,
        closedBudgets: await this.budgets.closed(tx),
        changes,
        digest: hash('sha256', JSON.stringify([recovery.startedAt, changes])).slice(0, 16),
      };
    });
  }

  private async changes(tx: TenantTransaction): Promise<RecoveryChange[]> {
    const held = await tx.rows<{ group: string; bundle: string }>(
      'SELECT "group", bundle FROM recovery_bundles ORDER BY 1',
    );
    const changes = [];
    for (const { group, bundle } of held) {
      changes.push(...changesOf(group, contentsOf(bundle), await this.bundles.read(tx, group)));
    }
    return changes;
  }
}
