export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

type Cell = string | number | undefined;

function format(cell: Cell): string {
  if (typeof cell !== 'number') return cell ?? '';
  return cell.toLocaleString(
    'en',
    Math.abs(cell) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

export const range = (values: number[]): string => `${format(Math.min(...values))} to ${format(Math.max(...values))}`;

/** Prints Markdown, so that it can go into the docs as it is. */
export function printTable(title: string, rows: Record<string, Cell>[]): void {
  const headings = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const lines = [headings, ...rows.map((row) => headings.map((heading) => format(row[heading])))];
  const widths = headings.map((_, column) => Math.max(...lines.map((line) => line[column]!.length)));
  const table = lines
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column]!)).join(' | ')} |`);
  console.log(`\n### ${title}\n\n${table.join('\n')}`);
}

const WORST_ROWS = 8;

/** The rows that are highest in one column, under each column's median. With BENCH_ALL_ROWS set, all of them. */
export function printWorst(title: string, rows: Record<string, Cell>[], column: string): void {
  const [label, ...figures] = Object.keys(rows[0]!);
  const medians = figures.map((name): [string, number] => [name, median(rows.map((row) => Number(row[name])))]);
  const worst = rows.toSorted((a, b) => Number(b[column]) - Number(a[column]));
  printTable(title, [
    { [label!]: `Median of all ${rows.length}`, ...Object.fromEntries(medians) },
    ...worst.slice(0, process.env.BENCH_ALL_ROWS ? Infinity : WORST_ROWS),
  ]);
}

/** A figure beside what the project promises of it. */
export type Goal = {
  Measure: string;
  Measured: number;
  Goal: string;
  Met: 'yes' | 'NO';
};

const goal = (Measure: string, Measured: number, Goal: string, met: boolean): Goal => ({
  Measure,
  Measured,
  Goal,
  Met: met ? 'yes' : 'NO',
});

export const atLeast = (measure: string, value: number, floor: number): Goal =>
  goal(measure, value, `at least ${format(floor)}`, value >= floor);

export const atMost = (measure: string, value: number, ceiling: number): Goal =>
  goal(measure, value, `at most ${format(ceiling)}`, value <= ceiling);
