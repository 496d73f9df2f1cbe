import { displayName, type RegisteredItem } from '@toolgate/contracts';
import type { Ability } from '@toolgate/trials';
import { z } from 'zod';
import { type Page, readPage, type SearchArgs, searchFor } from '../../api/paging.ts';
import { runInSlices } from '../../slices.ts';

/** Two servers can offer one URI, and a tool and a prompt can share a name. */
const positionOf = ({ name, kind, server }: Pick<Ability, 'name' | 'kind' | 'server'>) => `${name} ${kind} ${server}`;

/** What one caller can do. There can be thousands of items, so only those that are asked for are judged. */
export class Abilities {
  static readonly none = new Abilities([], () => undefined);
  /** One query can ask for them under many aliases. */
  private judged?: Promise<Ability[]>;

  constructor(
    private readonly items: RegisteredItem[],
    private readonly abilityOf: (item: RegisteredItem) => Ability | undefined,
  ) {}

  all(): Promise<Ability[]> {
    return (this.judged ??= runInSlices(this.judge(this.items, Infinity)));
  }

  page({ search, ...page }: SearchArgs): Promise<Page<Ability>> {
    const finds = searchFor(search);
    return readPage<Ability, string>(page, { schema: z.string(), of: positionOf }, (after = '', limit) => {
      const wanted = this.items.flatMap((item) => {
        const name = displayName(item);
        const position = positionOf({ ...item, name });
        return position > after && finds(name) ? { item, position } : [];
      });
      const inOrder = wanted.sort((a, b) => (a.position < b.position ? -1 : 1)).map(({ item }) => item);
      return runInSlices(this.judge(inOrder, limit));
    });
  }

  private *judge(items: RegisteredItem[], limit: number) {
    const found: Ability[] = [];
    for (const item of items) {
      const ability = this.abilityOf(item);
      if (ability && found.push(ability) === limit) break;
      yield;
    }
    return found;
  }
}
