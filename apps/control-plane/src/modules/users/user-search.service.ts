import type { Config } from '@toolgate/contracts';
import { byId, type Page, type PageArgs, readPage, searchFor } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import { describeUser } from './describe-user.ts';
import { UserRow } from './user.entity.ts';
import type { User } from './user.types.ts';

const holding = (...columns: string[]) => `strpos(lower(concat_ws(' ', ${columns.join(', ')})), lower(:search)) > 0`;

/** Where people are pseudonymous, a search that found them by name or group would tell whose id is whose. */
function conditionOf({ users, identity, privacy }: Config, search: string): [string, object] {
  const finds = searchFor(search);
  const isOpen = !privacy.pseudonymous;
  const names = Object.entries(users).flatMap(([name, { role, groups }]) =>
    finds(role) || (isOpen && finds(...groups)) ? name : [],
  );
  const groups = Object.entries(identity?.roles ?? {}).flatMap(([group, role]) => (finds(role) ? group : []));
  const own = holding('id', 'role', ...(isOpen ? ['name', 'email', `array_to_string(groups, ' ')`] : []));
  return [`(${own} OR name = ANY(:names) OR groups && :groups)`, { search, names, groups }];
}

@Service()
export class UserSearchService {
  constructor(private readonly configs: ConfigService) {}

  find(tenant: TenantContext, search: string, page: PageArgs): Promise<Page<User>> {
    return readPage<User, string>(page, byId, (after = '', take) =>
      tenant.transaction(async (tx) => {
        const { config } = await this.configs.current(tx);
        const rows = await tx.db
          .createQueryBuilder(UserRow, 'person')
          .where('id > :after AND removed_at IS NULL', { after })
          .andWhere(...conditionOf(config, search))
          .orderBy('id')
          .limit(take)
          .getMany();
        return rows.map((row) => describeUser(row, config));
      }),
    );
  }
}
