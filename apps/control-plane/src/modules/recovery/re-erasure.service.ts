import { ToolgateError } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantTransaction } from '../../database/tenant-context.ts';
import { ErasureService } from '../privacy/erasure/erasure.service.ts';

const isRefusal = (error: unknown, ...codes: string[]): error is ToolgateError =>
  error instanceof ToolgateError && codes.includes(error.code);

/** Erases again the people whom a restore has brought back. They have been disabled by then. */
@Service()
export class ReErasureService {
  constructor(private readonly erasure: ErasureService) {}

  /** Whoever cannot be erased yet is kept for `finish`. Returns a line for each person. */
  async begin(tx: TenantTransaction, userIds: string[]): Promise<string[]> {
    const revived = await tx.rows<{ id: string }>(
      `SELECT id FROM users, recoveries WHERE id = ANY($1) AND origin <> 'erased' AND id <> ALL(to_erase)`,
      [userIds],
    );
    const lines = [];
    for (const { id } of revived) {
      try {
        await this.erasure.eraseAgain(tx, id);
        lines.push(id);
      } catch (error) {
        if (!isRefusal(error, 'STILL_IN_CONFIG', 'LEGAL_HOLD')) throw error;
        await tx.rows('UPDATE recoveries SET to_erase = to_erase || $1::text', [id]);
        lines.push(`${id}, who is only disabled so far. ${error.message}`);
      }
    }
    return lines;
  }

  /** A config that relies on an erased person is not published. A legal hold outranks erasure, and may last for years. */
  async finish(tx: TenantTransaction): Promise<void> {
    for (const { id } of await tx.rows<{ id: string }>('SELECT unnest(to_erase) AS id FROM recoveries')) {
      await this.erasure.eraseAgain(tx, id).catch((error: unknown) => {
        if (isRefusal(error, 'LEGAL_HOLD')) return;
        if (!isRefusal(error, 'STILL_IN_CONFIG')) throw error;
        const remedy = 'Take them out there, apply it, and review the recovery again.';
        throw new ToolgateError(error.code, `${id} had been erased. ${error.message}`, remedy);
      });
    }
    await tx.rows(`UPDATE recoveries SET to_erase = '{}'`);
  }
}
