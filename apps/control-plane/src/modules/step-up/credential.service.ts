import { type StepUpMethod, ToolgateError } from '@toolgate/contracts';
import { monotonicFactory } from 'ulid';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { SupersededService } from '../recovery/superseded.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { AccountService } from '../users/account.service.ts';
import { UserService } from '../users/user.service.ts';
import { StepUpService } from './step-up.service.ts';
import type { StepUpCredential } from './step-up.types.ts';

export interface Credential extends StepUpCredential {
  material: string;
  counter: number;
}

const MAX_OF_A_KIND = 20;
const COLUMNS = 'id, method, name, material, counter, created_at AS "createdAt", used_at AS "usedAt"';
const ulid = monotonicFactory();

/** Stores authenticator apps, passkeys and recovery codes. They are the actor's, unless a person is named. */
@Service()
export class CredentialService {
  constructor(
    users: UserService,
    accounts: AccountService,
    private readonly proofs: StepUpService,
    private readonly log: OwnChainService,
    private readonly serials: SerialService,
    private readonly superseded: SupersededService,
  ) {
    accounts.onDisabled(async (tx, userId) => {
      const { status, usesProvider } = await users.get(tx, userId);
      // A password reset at the provider looks the same, and must not clear the way for whoever did it.
      if (status !== 'disabled_at_provider' || !usesProvider) await this.remove(tx, { userId });
    });
  }

  list(tenant: TenantContext, method?: StepUpMethod): Promise<Credential[]> {
    return tenant.transaction((tx) =>
      tx.rows(
        `SELECT ${COLUMNS} FROM step_up_credentials WHERE user_id = $1 AND method = coalesce($2, method) ORDER BY id`,
        [tx.actor, method],
      ),
    );
  }

  async requireRoom(tenant: TenantContext, method: StepUpMethod): Promise<void> {
    if ((await this.list(tenant, method)).length < MAX_OF_A_KIND) return;
    throw new ToolgateError('TOO_LARGE', `You have ${MAX_OF_A_KIND} of these already.`, 'Remove one first.');
  }

  async add(
    tenant: TenantContext,
    { method, name, material, counter }: Pick<Credential, 'method' | 'name' | 'material' | 'counter'>,
  ): Promise<Credential> {
    return tenant.transaction(async (tx) => {
      const [added] = await tx.rows<Credential>(
        `INSERT INTO step_up_credentials (id, user_id, method, name, material, counter)
         VALUES ($1, $2, $3, $4, $5, $6) RETURNING ${COLUMNS}`,
        [`crd_${ulid()}`, tx.actor, method, name, material, counter],
      );
      // A set of recovery codes is one event.
      if (method !== 'recovery_code')
        await this.log.record(tx, { event: 'step_up.method.added', id: added!.id, method });
      return added!;
    });
  }

  /** False if the counter has been there already. Some passkeys do not count, and always say 0. */
  async advance(tenant: TenantContext, id: string, counter: number): Promise<boolean> {
    const advanced = await tenant.transaction((tx) =>
      tx.rows(
        `UPDATE step_up_credentials SET counter = $2, used_at = now()
         WHERE id = $1 AND (counter < $2 OR (counter = 0 AND $2 = 0)) RETURNING id`,
        [id, counter],
      ),
    );
    return advanced.length > 0;
  }

  /** False if there is no such recovery code, or no longer. */
  async spend(tenant: TenantContext, hash: string): Promise<boolean> {
    const spent = await tenant.transaction((tx) =>
      tx.rows(
        `DELETE FROM step_up_credentials WHERE user_id = $1 AND method = 'recovery_code' AND material = $2 RETURNING id`,
        [tx.actor, hash],
      ),
    );
    return spent.length > 0;
  }

  /** The person's unspent proofs go too, since one may have come from what is removed. */
  remove(
    tenant: TenantContext,
    { userId = tenant.actor, id, method }: { userId?: string; id?: string; method?: StepUpMethod },
  ): Promise<Credential[]> {
    return this.serials.inTurn(tenant, async (tx) => {
      await this.proofs.voidAllOf(tx, userId);
      const removed = await tx.rows<Credential>(
        `DELETE FROM step_up_credentials WHERE user_id = $1 AND id = coalesce($2, id) AND method = coalesce($3, method)
         RETURNING ${COLUMNS}`,
        [userId, id, method],
      );
      // A restore voids all recovery codes in any case.
      const lasting = removed.flatMap((each) => (each.method === 'recovery_code' ? [] : each.id));
      await this.superseded.note(tx, 'stepUpMethod', lasting);
      return removed;
    });
  }
}
