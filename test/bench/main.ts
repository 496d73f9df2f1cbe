import { cpus, totalmem } from 'node:os';
import { eras } from '@toolgate/testkit';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Field } from './field.ts';
import { type Era, LoadGenerator } from './load.ts';
import { api } from './parts/api.ts';
import { audit } from './parts/audit.ts';
import { commands } from './parts/commands.ts';
import { consolePages } from './parts/console.ts';
import { fleet } from './parts/fleet.ts';
import { latency } from './parts/latency.ts';
import { matrix } from './parts/matrix.ts';
import { watchMemory } from './parts/memory.ts';
import { neighbours } from './parts/neighbours.ts';
import { scale } from './parts/scale.ts';
import { screening } from './parts/screening.ts';
import { search } from './parts/search.ts';
import { soak } from './parts/soak.ts';
import { start } from './parts/start.ts';
import { large, throughput } from './parts/throughput.ts';
import { waiting } from './parts/waiting.ts';
import { withFilledPlane } from './plane/filled-plane.ts';
import { type Goal, printTable } from './report.ts';

const parts = [
  'throughput',
  'latency',
  'soak',
  'large',
  'matrix',
  'start',
  'commands',
  'api',
  'console',
  'waiting',
  'neighbours',
  'scale',
  'search',
  'screening',
  'audit',
  'fleet',
];

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const options = new Command('npm run bench --')
  .addOption(new Option('--part <parts...>', 'what to measure').choices(parts).default(parts, 'all'))
  .addOption(new Option('--era <eras...>', 'of MCP').choices(eras).default(eras, 'both'))
  .option('--row <pattern>', 'only these rows of the matrix', (pattern) => new RegExp(pattern))
  .option('--rounds <n>', 'rounds for each contender, after one of warm-up', wholeNumber, 5)
  .option('--seconds <n>', 'length of a round', wholeNumber, 3)
  .option('--soak-seconds <n>', 'length of the soak', wholeNumber, 60)
  .option('--events <n>', 'size of the audit log', wholeNumber, 5_000_000)
  .option('--rows <n>', 'size of the large tenant', wholeNumber, 10_000)
  .option('--tenants <n>', 'size of the fleet', wholeNumber, 1000)
  .parse()
  .opts<{
    part: string[];
    era: Era[];
    row?: RegExp;
    rounds: number;
    seconds: number;
    soakSeconds: number;
    events: number;
    rows: number;
    tenants: number;
  }>();

// Large calls come last, since a peak of memory cannot be taken back.
const partsUnderLoad = { throughput, latency, soak: (field: Field) => soak(field, options.soakSeconds), large };

async function measureEra(era: Era, generator: LoadGenerator): Promise<Goal[]> {
  const chosen = Object.entries(partsUnderLoad).filter(([name]) => options.part.includes(name));
  if (chosen.length === 0) return [];
  await using field = await new Field({ era }, generator, options).start();
  const memory = await watchMemory(field);
  const goals: Goal[] = [];
  for (const [part, measure] of chosen) {
    goals.push(...(await measure(field)));
    memory.readPeakAfter(part);
  }
  goals.push(...memory.report());
  const calls = await field.toolgate.verifyAudit();
  console.log(`\nEvery answer was right, and the audit log holds each of ${calls.toLocaleString('en')} calls once.`);
  return goals;
}

if (process.platform !== 'linux')
  throw new Error('The benchmark reads CPU time and memory from /proc: run it on Linux.');

console.log(
  `Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 1e9)} GB.`,
);
console.log(`Medians of ${options.rounds} rounds of ${options.seconds} s.`);

using generator = new LoadGenerator();
const goals: Goal[] = [];
for (const era of options.era) goals.push(...(await measureEra(era, generator)));
if (options.part.includes('matrix')) goals.push(...(await matrix(generator, options)));
if (options.part.includes('start')) goals.push(...(await start(options.rounds)));
if (options.part.includes('commands')) goals.push(...(await commands(generator, options.rounds)));
if (options.part.includes('api') || options.part.includes('console')) {
  await withFilledPlane(options.rows, async (plane) => {
    if (options.part.includes('console')) await consolePages(plane);
    if (options.part.includes('api')) goals.push(...(await api(plane, options.rounds)));
  });
}
if (options.part.includes('waiting')) goals.push(...(await waiting(generator, options)));
if (options.part.includes('neighbours')) goals.push(...(await neighbours(generator, options)));
if (options.part.includes('scale')) goals.push(...(await scale(generator, options)));
if (options.part.includes('search')) goals.push(...(await search()));
if (options.part.includes('screening')) screening();
if (options.part.includes('audit')) goals.push(...(await audit(options)));
if (options.part.includes('fleet')) goals.push(...(await fleet(options)));
if (goals.length > 0) printTable('Goals', goals);
