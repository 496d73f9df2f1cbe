import { type OutputOptions, printList, printResult } from '../terminal/output.ts';
import { connectToApi } from './client.ts';

export async function listBudgets(options: OutputOptions): Promise<void> {
  await printList(options, (await connectToApi()).budgets.list(), {
    NAME: ({ name }) => name,
    HOLDER: ({ holder }) => holder,
    USED: ({ used }) => used,
    LEFT: ({ remaining, closedUntil }) => (closedUntil ? `closed by a restore until ${closedUntil}` : remaining),
    LIMIT: ({ max, per }) => `${max} per ${per}`,
  });
}

export async function reopenBudgets(options: OutputOptions): Promise<void> {
  const { names } = await (await connectToApi()).budgets.reopen();
  await printResult(options, { names }, [names.length > 0 ? `Reopened ${names.join(', ')}.` : 'No budget was closed.']);
}
