import { constants, type NodeGCPerformanceDetail, type PerformanceEntry, PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** The garbage that may gather between full collections. Each costs as much as the live heap is large. */
const SLACK_BYTES = 33_000_000;
const GROWTH_PERCENT = { least: 50, most: 120 };

const isFull = (entry: PerformanceEntry & { detail?: NodeGCPerformanceDetail }): boolean =>
  entry.detail?.kind === constants.NODE_PERFORMANCE_GC_MAJOR;

/** V8 would let garbage reach four times the live heap, as if the machine's memory were all ours. */
function limitGrowth(): void {
  const old = getHeapSpaceStatistics().filter((space) => !space.space_name.startsWith('new_'));
  const wanted = Math.round((100 * SLACK_BYTES) / old.reduce((sum, space) => sum + space.space_used_size, 0));
  setFlagsFromString(`--heap-growing-percent=${Math.min(Math.max(wanted, GROWTH_PERCENT.least), GROWTH_PERCENT.most)}`);
}

/** Fits V8's collector to a process whose objects nearly all die with their call. */
export function tuneHeap(): void {
  // Left on, V8 takes calls in flight for long-lived, allocates them as old, and spends a third of the CPU collecting.
  setFlagsFromString('--no-allocation-site-pretenuring');
  limitGrowth();
  new PerformanceObserver((list) => list.getEntries().some(isFull) && limitGrowth()).observe({ type: 'gc' });
}
