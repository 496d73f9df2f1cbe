import { type PlaneFacts, ToolgateError } from '@toolgate/contracts';
import { z } from 'zod';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { notFound, parseInput } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { type Aliases, aliasesOf, withoutPeople } from '../config/mentions.ts';
import { samePerson } from '../users/same-person.ts';
import type { ReasonedArgs, RevealedPerson } from './privacy.types.ts';

const reasonSchema = z.string('Say why').trim().min(3, 'Say why').max(500, 'Use at most 500 characters');

export type Identity = RevealedPerson & { emailVerified: boolean };

/** Everyone who has not been erased, removed people too. Those who are present come last. */
const PEOPLE = (condition: string) =>
  `SELECT id, name, email, email_verified AS "emailVerified" FROM users
   WHERE origin <> 'erased' AND ${condition} ORDER BY removed_at NULLS LAST, id`;

/** The link between ids and people, and who has followed it. */
@Service()
export class IdentityService {
  constructor(
    private readonly configs: ConfigService,
    private readonly log: OwnChainService,
  ) {}

  async arePseudonymous(tenant: TenantContext): Promise<boolean> {
    return (await this.configs.current(tenant)).config.privacy.pseudonymous;
  }

  everyone(tenant: TenantContext): Promise<Identity[]> {
    return tenant.transaction((tx) => tx.rows(PEOPLE('true')));
  }

  async aliases(tenant: TenantContext): Promise<Aliases> {
    return aliasesOf(await this.everyone(tenant));
  }

  /** Of those who have one of these addresses. */
  async aliasesAt(tenant: TenantContext, addresses: string[]): Promise<Aliases> {
    const condition = 'lower(email) IN (SELECT lower(unnest($1::text[])))';
    return aliasesOf(await tenant.transaction((tx) => tx.rows<Identity>(PEOPLE(condition), [addresses])));
  }

  /**
   * By id, name or address. Each account that the same person has or had is found: those with their verified address,
   * or with their account at the identity provider.
   */
  accountsOf(tenant: TenantContext, who: string): Promise<[Identity, ...Identity[]]> {
    return tenant.transaction(async (tx) => {
      const named = await tx.rows<Identity>(PEOPLE('(id = $1 OR name = $1 OR lower(email) = lower($1))'), [who]);
      const person = named.at(-1);
      if (!person) throw notFound('user', who);
      const others = await tx.rows<Identity>(
        PEOPLE(`id <> $1 AND (lower(email) = lower($2) AND email_verified AND $3 OR id IN (${samePerson('$1')}))`),
        [person.id, person.email, person.emailVerified],
      );
      if (named.every(({ id }) => id === person.id || others.some((other) => other.id === id)))
        return [person, ...others];
      throw new ToolgateError('AMBIGUOUS_NAME', 'Several people have had this name or address.', 'Give an id.');
    });
  }

  reveal(tenant: TenantContext, { user, reason }: ReasonedArgs): Promise<RevealedPerson> {
    return tenant.transaction(async (tx) => {
      const [person] = await this.accountsOf(tx, user);
      await this.recordWithReason(tx, { event: 'person.revealed', userId: person.id }, reason);
      return person;
    });
  }

  /** The log cannot forget, so names and addresses are taken out of the reason. */
  async recordWithReason(tenant: TenantContext, facts: PlaneFacts, reason: unknown): Promise<void> {
    const purpose = withoutPeople(parseInput(reasonSchema, reason, 'reason'), await this.aliases(tenant));
    await this.log.record(tenant, { ...facts, purpose });
  }
}
