import { setTimeout as sleep } from 'node:timers/promises';
import { isRequiredArgument } from 'graphql';
import type { FilledPlane } from '../plane/filled-plane.ts';
import type { FilledTenant } from '../plane/filled-tenant.ts';
import { lastMutations, mutations } from '../plane/mutations.ts';
import { queries } from '../plane/queries.ts';
import { type Field, fieldsOf, type Input, type Made, textOf } from '../plane/requests.ts';
import { atMost, type Goal, median, printTable, printWorst } from '../report.ts';

const QUIET_MS = 5;

interface Cost {
  ms: number;
  statements: number;
  rows: number;
}

/** Jobs run beside the requests and can only add to a count, so the lowest is the request's own. */
const summaryOf = (costs: Cost[]): Cost => ({
  ms: median(costs.slice(costs.length > 1 ? 1 : 0).map(({ ms }) => ms)),
  statements: Math.min(...costs.map(({ statements }) => statements)),
  rows: Math.min(...costs.map(({ rows }) => rows)),
});

/** A change sets jobs going, which would be counted against the next request. */
async function awaitQuiet(plane: FilledPlane): Promise<void> {
  for (let seen = -1; seen !== plane.sqlSoFar().statements; await sleep(QUIET_MS)) seen = plane.sqlSoFar().statements;
}

async function costOf(plane: FilledPlane, send: () => Promise<void>): Promise<Cost> {
  await awaitQuiet(plane);
  const [before, began] = [plane.sqlSoFar(), performance.now()];
  await send();
  const [after, ms] = [plane.sqlSoFar(), performance.now() - began];
  return { ms, statements: after.statements - before.statements, rows: after.rows - before.rows };
}

const fieldNameOf = (label: string) => label.split(' ')[0]!;

async function measure(
  plane: FilledPlane,
  kind: string,
  fields: Map<string, Field>,
  inputs: Record<string, Input>,
  rounds: number,
) {
  const costs = new Map(Object.keys(inputs).map((label) => [label, plane.tenants.map((): Cost[] => [])]));
  const made = plane.tenants.map((): Made => ({}));
  for (let round = 0; round <= rounds; round++) {
    for (const [label, input] of Object.entries(inputs)) {
      const text = textOf(kind, fields.get(fieldNameOf(label))!);
      for (const [index, tenant] of plane.tenants.entries()) {
        const { as = tenant.api, ...variables } = await input(tenant, round, made[index]!);
        const cost = await costOf(plane, async () => {
          const { answer } = await as.request<Made>(text, variables).catch((cause: unknown) => {
            throw new Error(`${label} failed.`, { cause });
          });
          if (answer?.error) throw new Error(`${label}: ${answer.error.message}`);
          made[index]![label] = answer?.ok;
        });
        costs.get(label)![index]!.push(cost);
      }
    }
  }
  return [...costs].map(([label, ofTenants]) => {
    const [small, large] = ofTenants.map(summaryOf) as [Cost, Cost];
    return {
      '': label,
      'Small, ms': small.ms,
      'Large, ms': large.ms,
      'Large ÷ small': large.ms / small.ms,
      'Statements, small': small.statements,
      'Statements, large': large.statements,
      'Rows returned, large': large.rows,
    };
  });
}

/** The longest that the small tenant waits for an answer while the large one applies its file. */
async function waitBesideApply(small: FilledTenant, large: FilledTenant, round: number): Promise<number> {
  const progress = { isDone: false };
  const applying = large.api.config
    .apply(`${large.yaml}# Not read before: ${round}`)
    .finally(() => (progress.isDone = true));
  let longest = 0;
  while (!progress.isDone) {
    const began = performance.now();
    await small.api.viewer();
    longest = Math.max(longest, performance.now() - began);
    await sleep(10);
  }
  await applying;
  return longest;
}

/** Times each query and mutation of the schema for which there is an input, and counts its SQL. */
export async function api(plane: FilledPlane, rounds: number): Promise<Goal[]> {
  const [small, large] = plane.tenants;
  const { query, mutation } = await fieldsOf(small.api);
  const plain = [...query.values()].filter(({ args }) => !args.some(isRequiredArgument));
  const asked = { ...Object.fromEntries(plain.map(({ name }) => [name, () => ({})])), ...queries };

  const read = await measure(plane, 'query', query, asked, rounds);
  const changed = await measure(plane, 'mutation', mutation, mutations, rounds);
  const waits = [];
  for (let round = 0; round < rounds; round++) waits.push(await waitBesideApply(small, large, round));
  changed.push(...(await measure(plane, 'mutation', mutation, lastMutations, 0)));

  const sizes = `in tenants with ${small.size} and ${large.size.toLocaleString('en')} rows`;
  printWorst(`Queries, ${sizes}`, read, 'Large, ms');
  printWorst(`Mutations, ${sizes}`, changed, 'Large, ms');
  printTable(`While the large tenant applies ${Math.round(large.yaml.length / 1000)} KB of YAML`, [
    { '': "The small tenant's slowest answer", 'Median of the rounds, ms': median(waits) },
  ]);
  const rows = [...read, ...changed];
  const timed = new Set(rows.map((row) => fieldNameOf(row[''])));
  const leftOut = [...query.keys(), ...mutation.keys()].filter((name) => !timed.has(name));
  console.log(`\nLeft out: ${leftOut.join(', ') || 'none'}.`);
  const worst = Math.max(...rows.map((row) => row['Large ÷ small']));
  return [atMost('api: the worst large ÷ small', worst, large.size / small.size)];
}
