import { describeLock, type LeasedLock, lockReason, type LockSelector, ToolgateError } from '@toolgate/contracts';
import { coversLock } from '@toolgate/policy';
import { Any, Equal, IsNull, MoreThan, Not, Or } from 'typeorm';
import { monotonicFactory } from 'ulid';
import { byId, type Page, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { fromNow, notFound, parseInput } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { UserService } from '../users/user.service.ts';
import { LockPartyService, type Parties } from './lock-parties.service.ts';
import { Lock } from './lock.entity.ts';
import type { LockArgs, LockChange, LockFilter, UnlockArgs } from './lock.types.ts';

const ulid = monotonicFactory();

const inForce = () => ({ liftedAt: IsNull(), until: Or(IsNull(), MoreThan(new Date())) });
const allInForce = ({ db }: TenantTransaction) => db.find(Lock, { where: inForce(), order: { id: 'ASC' } });

/** Those in force that could cover these parties. */
function around({ db }: TenantTransaction, { agent, userId, user, client, server }: Parties): Promise<Lock[]> {
  const anyOr = (name: string | null) => (name === null ? IsNull() : Or(IsNull(), Equal(name)));
  const where = { ...inForce(), agent: anyOr(agent), client: anyOr(client), server: anyOr(server) };
  return db.find(Lock, {
    where: [
      { ...where, userId: anyOr(userId) },
      { ...where, user: anyOr(user) },
    ],
    order: { id: 'ASC' },
  });
}

const selectorOf = (parties: Parties, user: 'userId' | 'user'): LockSelector => ({
  agent: parties.agent ?? undefined,
  user: parties[user] ?? undefined,
  client: parties.client ?? undefined,
  server: parties.server ?? undefined,
});

const leasedForms = (lock: Lock, otherIds: string[] = []): LeasedLock[] =>
  [lock.userId, ...(lock.user ? [lock.user] : []), ...otherIds].map((user) => ({
    ...selectorOf(lock, 'userId'),
    user: user ?? undefined,
    until: lock.until?.getTime() ?? null,
    ...(lock.confirm && { confirm: true as const }),
  }));

/** A person is locked by id and by address, so that changing either in the config does not lift the lock. */
const covers = (wider: Parties, lock: Parties): boolean =>
  (['userId', 'user'] as const).some((user) => coversLock(selectorOf(wider, user), selectorOf(lock, user)));
const isSame = (a: Parties, b: Parties): boolean => covers(a, b) && covers(b, a);

const newLock = ({ db, tenantId, actor }: TenantTransaction): Lock =>
  db.create(Lock, {
    tenantId,
    id: `lock_${ulid()}`,
    createdAt: new Date(),
    createdBy: actor,
    confirm: false,
    alertId: null,
  });

/** What containing an alert asks for. */
export type AlertLock = Pick<LockArgs, 'agent' | 'user' | 'expiresIn'> & Pick<Lock, 'alertId' | 'confirm' | 'reason'>;

function endOf({ expiresIn, until = null }: Pick<LockArgs, 'expiresIn' | 'until'>): Date | null {
  const refuse = (message: string, remedy: string) => new ToolgateError('INVALID_INPUT', message, remedy);
  if (typeof expiresIn === 'string') {
    if (until) throw refuse('The lock has two ends.', 'Give a duration or a time.');
    return fromNow(expiresIn, 'duration');
  }
  if (until && until <= new Date()) throw refuse("The lock's end has passed.", 'Give a time in the future.');
  return until;
}

/** Locks live outside the config, so that neither `apply` nor a rollback lifts one. */
@Service()
export class LockService {
  constructor(
    private readonly serials: SerialService,
    private readonly parties: LockPartyService,
    private readonly users: UserService,
    private readonly log: OwnChainService,
  ) {}

  list(tenant: TenantContext, { includeEnded, agents, userId, server, ...page }: LockFilter): Promise<Page<Lock>> {
    const naming = { ...(agents && { agent: Any(agents) }), ...(userId && { userId }), ...(server && { server }) };
    return readPage<Lock, string>(page, byId, (after = '', take) => {
      const where = { id: MoreThan(after), ...naming, ...(!includeEnded && inForce()) };
      return tenant.transaction(({ db }) => db.find(Lock, { where, order: { id: 'ASC' }, take }));
    });
  }

  async lock(tenant: TenantContext, args: LockArgs): Promise<LockChange> {
    const reason = parseInput(lockReason.nullable(), args.reason ?? null, 'reason');
    const until = endOf(args);
    const { parties, unknown } = await tenant.transaction((tx) => this.parties.resolve(tx, args));
    // Clients introduce themselves, so one can be worth locking before it has come.
    const missing = unknown.find((party) => party !== 'client');
    if (missing) throw notFound(missing, args[missing]!);
    return this.serials.inTurn(tenant, async (tx) => {
      const earlier = (await around(tx, parties)).find(
        (lock) => !lock.alertId && !lock.confirm && isSame(lock, parties),
      );
      const endsLater = earlier && until && (!earlier.until || earlier.until > until);
      const lock = Object.assign(earlier ?? newLock(tx), parties, {
        reason: reason ?? earlier?.reason ?? null,
        until: endsLater ? earlier.until : until,
      });
      return this.publish(tx, lock, unknown.includes('client'));
    });
  }

  async unlock(tenant: TenantContext, args: UnlockArgs): Promise<LockChange> {
    const { parties } = await tenant.transaction((tx) => this.parties.resolve(tx, args));
    return this.serials.inTurn(tenant, async (tx) => {
      const lifted = await this.lift(
        tx,
        (await around(tx, parties)).filter((each) => isSame(each, parties)),
      );
      if (lifted) return lifted;
      const near = (await allInForce(tx)).filter((each) => covers(each, parties) || covers(parties, each)).slice(0, 10);
      throw new ToolgateError(
        'NOT_FOUND',
        `There is no lock on exactly this: ${describeLock(parties).slice(0, 300)}.`,
        near.length > 0
          ? `These overlap it, and each is lifted by itself: ${near.map(describeLock).join('; ')}.`
          : 'List the locks, and name one in full.',
      );
    });
  }

  /** An alert has a lock of its own, so that releasing it lifts nobody else's. It replaces the alert's earlier one. */
  lockForAlert(tenant: TenantContext, { alertId, confirm, reason, ...args }: AlertLock): Promise<LockChange> {
    const until = endOf(args);
    return this.serials.inTurn(tenant, async (tx) => {
      // An agent that has been removed can come back by a rollback, and still runs at a gateway that refuses its bundle.
      const { parties } = await this.parties.resolve(tx, { ...args, all: false });
      await this.unlockForAlert(tx, alertId!);
      return this.publish(tx, Object.assign(newLock(tx), parties, { alertId, confirm, reason, until }));
    });
  }

  /** Undefined if the alert has no lock in force. */
  unlockForAlert(tenant: TenantContext, alertId: string): Promise<LockChange | undefined> {
    return this.serials.inTurn(tenant, async (tx) => this.lift(tx, await this.ofAlerts(tx, [alertId])));
  }

  /** Those in force. */
  ofAlerts({ db }: TenantTransaction, alertIds: string[]): Promise<Lock[]> {
    return db.findBy(Lock, { alertId: Any(alertIds), ...inForce() });
  }

  /** What a lease carries. */
  async leased(tx: TenantTransaction): Promise<LeasedLock[]> {
    return this.toLeased(tx, await allInForce(tx));
  }

  /** Those among them that can concern this agent. */
  async onAgent(tx: TenantTransaction, agent: string): Promise<LeasedLock[]> {
    const where = { ...inForce(), agent: Or(IsNull(), Equal(agent)) };
    return this.toLeased(tx, await tx.db.find(Lock, { where, order: { id: 'ASC' } }));
  }

  /** Those among them that name a person. */
  async onPeople(tx: TenantTransaction): Promise<LeasedLock[]> {
    return this.toLeased(tx, await tx.db.findBy(Lock, { ...inForce(), userId: Not(IsNull()) }));
  }

  /** Sets again those of a lease's locks that a restore has lost. */
  async reinstate(tx: TenantTransaction, leased: LeasedLock[]): Promise<Lock[]> {
    const lost = [];
    for (const { until, confirm = false, ...selector } of leased) {
      if (until !== null && until <= Date.now()) continue;
      const { parties } = await this.parties.resolve(tx, { ...selector, all: Object.keys(selector).length === 0 });
      const holds = (lock: Lock) =>
        isSame(lock, parties) &&
        (confirm || !lock.confirm) &&
        (lock.until?.getTime() ?? Infinity) >= (until ?? Infinity);
      if ((await around(tx, parties)).some(holds)) continue;
      const terms = { confirm, until: until === null ? null : new Date(until), reason: 'Taken back after a restore.' };
      lost.push((await this.publish(tx, Object.assign(newLock(tx), parties, terms))).lock);
    }
    return lost;
  }

  /** A lock on a person holds under each of their ids. */
  private async toLeased(tx: TenantTransaction, locks: Lock[]): Promise<LeasedLock[]> {
    const otherIds = await this.users.otherIdsOf(
      tx,
      locks.flatMap(({ userId }) => userId ?? []),
    );
    return locks.flatMap((lock) => leasedForms(lock, otherIds.get(lock.userId ?? '')));
  }

  private async lift(tx: TenantTransaction, locks: Lock[]): Promise<LockChange | undefined> {
    let change;
    for (const lock of locks)
      change = await this.publish(tx, Object.assign(lock, { liftedAt: new Date(), liftedBy: tx.actor }));
    return change;
  }

  private async publish(tx: TenantTransaction, lock: Lock, unknownClient = false): Promise<LockChange> {
    await tx.db.save(lock);
    const { id: lockId, agent: agentId, userId, client: clientId, server, until, confirm, alertId } = lock;
    const event = lock.liftedAt ? 'lock.lifted' : 'lock.set';
    await this.log.record(tx, { event, lockId, agentId, userId, clientId, server, until, confirm, alertId });
    const coveredBy = (await around(tx, lock)).filter(
      (other) => other.id !== lock.id && !other.confirm && covers(other, lock),
    );
    return { lock, coveredBy, unknownClient, serial: await this.serials.raiseRevocation(tx) };
  }
}
