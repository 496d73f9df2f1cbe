import {
  Account,
  DeleteUser,
  DisableUser,
  EnableUser,
  GetUser,
  InviteUser,
  type Role,
  PutUser,
  Users,
} from '../generated/operations.ts';
import type { Transport } from '../transport.ts';
import { sectionEditor } from './config.ts';

export const users = (api: Transport) => ({
  list: (pageSize?: number) => api.list(Users, {}, pageSize),
  /** Those whose id, name, address, role or group holds this text. */
  search: (search: string) => api.list(Users, { search }),
  /** The person behind an audit event's `userId`. */
  get: async (id: string) => (await api.request(GetUser, { id })).user,
  /** The caller, with their permissions, agents and personal keys. */
  me: async () => (await api.request(Account, {})).viewer,
  /** Here and below, `user` is an address, a name in the config or an id. */
  invite: (user: string, options?: { role?: Role; within?: string[]; expiresIn?: string }) =>
    api.mutate(InviteUser, { user, ...options }),
  disable: (user: string, options?: { force?: boolean }) => api.mutate(DisableUser, { user, ...options }),
  enable: (user: string) => api.mutate(EnableUser, { user }),
  ...sectionEditor(api, PutUser, DeleteUser),
});
