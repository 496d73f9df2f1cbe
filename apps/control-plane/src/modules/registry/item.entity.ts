import { hash } from 'node:crypto';
import type { ItemKind, RegisteredItem } from '@toolgate/contracts';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { JsonColumn, TenantRow } from '../../database/columns.ts';

/** A tool, prompt, resource, template or instructions: as approved, and as last reported. */
@Entity('items')
export class Item extends TenantRow {
  @PrimaryColumn('text') server!: string;
  @PrimaryColumn('text') kind!: ItemKind;
  /** `keyOf` its own name. */
  @PrimaryColumn('text') key!: string;
  /** `keyOf` the name that admins see. */
  @Column('text') displayKey!: string;
  @JsonColumn() name!: string;

  @JsonColumn() pinnedDigest!: string | null;
  @JsonColumn() pinnedDefinition!: string | null;

  /** Null when the latest report lacks it. */
  @JsonColumn() digest!: string | null;
  @JsonColumn() definition!: string | null;
  @JsonColumn() problem!: string | null;
  @JsonColumn() finding!: string | null;

  /** The latest that any gateway reported. It counts until an approval moves `releasedUpTo` to it. */
  @JsonColumn() canaryFailure!: string | null;
  @Column('double precision') failedAt!: number;
  @Column('double precision') releasedUpTo!: number;

  /** The database derives it from the columns above. */
  @Column({ type: 'text', insert: false, update: false }) state!: RegisteredItem['state'];
}

export const KEY_PREFIX_LENGTH = 200;

/** Stands for a name in an index, which cannot hold long or odd text. Ordinary names stay as they are, and so sort. */
export function keyOf(name: string): string {
  const readable = name.replace(/[^ -~]/g, '?').slice(0, KEY_PREFIX_LENGTH);
  return readable === name ? name : readable.padEnd(KEY_PREFIX_LENGTH) + hash('sha256', JSON.stringify(name));
}

/** Tells the items of one server apart. In SQL it is `kind || ' ' || key`. */
export const idOf = ({ kind, key }: Pick<Item, 'kind' | 'key'>): string => `${kind} ${key}`;
