import type { RoleName } from '@toolgate/contracts';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TenantRow } from '../../database/columns.ts';
import type { UserOrigin, UserStatus } from './user.types.ts';

@Entity('users')
export class UserRow extends TenantRow {
  @PrimaryColumn('text') id!: string;
  @Column('text', { nullable: true }) name!: string | null;
  @Column('text') email!: string;
  /** False while only the person themselves vouches for the address. */
  @Column('boolean') emailVerified!: boolean;
  @Column('text') origin!: UserOrigin;
  @Column('text') status!: UserStatus;
  /** These two are the first admin's or an invitation's. The config's stay in the config. */
  @Column('text', { nullable: true }) role!: RoleName | null;
  @Column('text', { array: true, nullable: true }) within!: string[] | null;
  @Column('text', { array: true }) groups!: string[];
  @Column('text', { nullable: true }) issuer!: string | null;
  @Column('text', { nullable: true }) subject!: string | null;
  /** Null until a token tells it. Rows that share it are one person, who was stored twice before that. */
  @Column('text', { nullable: true }) account!: string | null;
  @Column('text', { nullable: true }) passwordHash!: string | null;
  /** Sessions and invitations work only in the epoch that they were made in. */
  @Column('integer') epoch!: number;
  @Column('timestamptz', { nullable: true }) revokedBefore!: Date | null;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz', { nullable: true }) removedAt!: Date | null;
}
