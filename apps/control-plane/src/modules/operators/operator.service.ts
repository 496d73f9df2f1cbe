import { createKey, hashKey } from '@toolgate/signing';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import type { Transaction } from '../../database/tenant-context.ts';
import { OPERATOR_KEYS, setTombstone } from '../recovery/tombstones.ts';

/** The keys of whoever runs this installation. */
@Service()
export class OperatorService {
  constructor(private readonly database: Database) {}

  async accepts(key: string): Promise<boolean> {
    const found = await this.database.transaction((tx) =>
      tx.rows('SELECT FROM operator_keys WHERE hash = $1', [hashKey(key)]),
    );
    return found.length > 0;
  }

  /** Of replicas that start together on a new database, only one gets a key. */
  createFirstKey(): Promise<string | undefined> {
    return this.change(async (tx) => ((await tx.rows('SELECT FROM operator_keys')).length ? undefined : addKey(tx)));
  }

  createKey(): Promise<string> {
    return this.change(addKey);
  }

  replaceKeys(): Promise<string> {
    return this.change(async (tx) => {
      await tx.rows('DELETE FROM operator_keys');
      await setTombstone(tx, OPERATOR_KEYS);
      return addKey(tx);
    });
  }

  /** Ends the keys from before the latest known rotation, which only a restore brings back. Whether there were any. */
  async endReplacedKeys(tx: Transaction): Promise<boolean> {
    const ended = await tx.rows(
      'DELETE FROM operator_keys WHERE created_at < (SELECT at FROM tombstones WHERE id = $1) RETURNING 1',
      [OPERATOR_KEYS],
    );
    return ended.length > 0;
  }

  private change<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.transaction(async (tx) => {
      await tx.lock('operator-keys');
      return work(tx);
    });
  }
}

async function addKey(tx: Transaction): Promise<string> {
  const key = createKey('operator');
  await tx.rows('INSERT INTO operator_keys (hash) VALUES ($1)', [hashKey(key)]);
  return key;
}
