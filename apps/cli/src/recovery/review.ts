import { connectToApi } from '../api/client.ts';
import { commandLine } from '../terminal/invocation.ts';
import { count, type OutputOptions, printResult, section, table } from '../terminal/output.ts';

const shown = (value: unknown) => (value === null ? '-' : JSON.stringify(value));

const closed = (budgets: string[]) =>
  section(
    `Their latest charges are lost, so these budgets stay closed for one window, or until "${commandLine('budgets', 'reopen')}":`,
    budgets,
  );

export async function show(options: OutputOptions): Promise<void> {
  const recovery = await (await connectToApi()).recovery.get();
  if (!recovery) return printResult(options, { pending: false }, ['No recovery is waiting.']);
  const { startedAt, takenBack, unheardGateways, closedBudgets, changes, digest } = recovery;
  const rows = changes.map(({ group, path, kind, before, after }) => [group, path, kind, shown(before), shown(after)]);
  await printResult(options, { pending: true, ...recovery }, [
    `The database went back in time. No bundle has been published since ${startedAt}.`,
    ...section('Taken back from gateways:', takenBack),
    ...section('Not heard from, so their locks and revocations may be missing:', unheardGateways),
    ...closed(closedBudgets),
    ...section(
      'Accepting changes this at gateways:',
      rows.length > 0 ? table([['GROUP', 'PATH', 'CHANGE', 'NOW', 'THEN'], ...rows]) : ['Nothing that is known.'],
    ),
    '',
    'To keep later changes, apply your toolgate.yaml first and look again. To publish:',
    `  ${commandLine('recovery', 'accept', digest)}`,
  ]);
}

export async function accept(digest: string, options: OutputOptions): Promise<void> {
  const recovery = await (await connectToApi()).recovery.accept(digest);
  await printResult(options, recovery, [
    `Accepted ${count(recovery.changes.length, 'change')}. Gateways get them now.`,
    ...closed(recovery.closedBudgets),
  ]);
}
