import { randomUUID } from 'node:crypto';
import { tenantSlug, ToolgateError } from '@toolgate/contracts';
import { MoreThan } from 'typeorm';
import { z } from 'zod';
import { type Page, type PageArgs, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import type { TenantContext, TenantTransaction, Transaction } from '../../database/tenant-context.ts';
import { notFound, parseInput } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { KeyService } from '../keys/key.service.ts';
import { TokenKeyService } from '../oauth/token-key.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { SigningKeyService } from '../signing-keys/signing-key.service.ts';
import { AccountService } from '../users/account.service.ts';
import { Tenant } from './tenant.entity.ts';
import type { TenantAccess } from './tenant.types.ts';

@Service()
export class TenantService {
  constructor(
    private readonly database: Database,
    private readonly serials: SerialService,
    private readonly signingKeys: SigningKeyService,
    private readonly tokenKeys: TokenKeyService,
    private readonly config: ConfigService,
    private readonly accounts: AccountService,
    private readonly keys: KeyService,
    private readonly log: OwnChainService,
  ) {}

  create(slug: string, adminEmail: string, outer?: Transaction): Promise<TenantAccess> {
    return this.database.tenant(randomUUID(), 'operator', outer).transaction(async (tx) => {
      await this.establish(tx, slug, adminEmail);
      return this.grantAccess(tx);
    });
  }

  /** Creates the tenant of `tx`, with a first admin who has no way in yet. */
  async establish(tx: TenantTransaction, slug: string, adminEmail: string): Promise<{ adminId: string }> {
    const inserted = await tx.rows(
      'INSERT INTO tenants (id, slug, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id',
      [tx.tenantId, parseInput(tenantSlug, slug, 'slug'), new Date()],
    );
    if (inserted.length === 0) {
      throw new ToolgateError('ALREADY_EXISTS', `The tenant "${slug}" already exists.`, 'Choose another slug.');
    }
    await this.serials.initialize(tx);
    await this.signingKeys.initialize(tx);
    await this.tokenKeys.initialize(tx);
    await this.config.append(tx, { version: 0, document: { tenant: slug }, changes: [] });
    await this.log.record(tx, { event: 'tenant.created', slug });
    return { adminId: await this.accounts.createFirstAdmin(tx, adminEmail) };
  }

  /** The way back in for a tenant whose admins have lost their keys. */
  async createAdminKey(slug: string, outer?: Transaction): Promise<TenantAccess> {
    return (await this.asOperator(slug, outer)).transaction((tx) => this.grantAccess(tx));
  }

  async asOperator(slug: string, outer?: Transaction): Promise<TenantContext> {
    const tenant = await this.database.transaction(({ db }) => db.findOneBy(Tenant, { slug }), {
      allTenants: true,
      outer,
    });
    if (!tenant) throw notFound('tenant', slug);
    return this.database.tenant(tenant.id, 'operator', outer);
  }

  /** For signing in. Without a slug, the only tenant, if there is just one. */
  async toSignInAt(slug: string | undefined): Promise<Tenant | undefined> {
    const found = await this.database.transaction(
      ({ db }) => db.find(Tenant, { where: slug ? { slug } : {}, take: 2 }),
      { allTenants: true },
    );
    return found.length === 1 ? found[0] : undefined;
  }

  own(tenant: TenantContext): Promise<Tenant> {
    return tenant.transaction(({ db }) => db.findOneByOrFail(Tenant, { id: tenant.tenantId }));
  }

  list(page: PageArgs): Promise<Page<Tenant>> {
    return readPage(page, { schema: z.string(), of: ({ slug }: Tenant) => slug }, (after = '', take) =>
      this.database.transaction(
        ({ db }) => db.find(Tenant, { where: { slug: MoreThan(after) }, order: { slug: 'ASC' }, take }),
        { allTenants: true },
      ),
    );
  }

  private async grantAccess(tx: TenantTransaction): Promise<TenantAccess> {
    const admin = await this.accounts.restoreFirstAdmin(tx);
    return {
      tenant: await this.own(tx),
      adminId: admin.id,
      adminKey: (await this.keys.createPersonal(tx, admin.id, { sensitive: true })).secret,
    };
  }
}
