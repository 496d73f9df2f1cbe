import { hash } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { ToolgateError } from '@toolgate/contracts';
import { inReadingOrder, locateIn, MAX_PROBLEMS, type Outline } from '@toolgate/contracts/config-file';
import { checkConfig, parseExpressions } from '@toolgate/policy';
import { LRUCache } from 'lru-cache';
import { Service } from '../../../container.ts';
import { FairTurns } from '../../../database/fair-turns.ts';
import type { TenantContext } from '../../../database/tenant-context.ts';
import { InvalidConfigError } from '../../../failure.ts';
import { Settings } from '../../../settings.ts';
import { runInSlices } from '../../../slices.ts';
import { type Draft, draftOfText } from '../draft.ts';
import type { Answer } from './thread.ts';

/** A text of this length is read in some tens of milliseconds, which is less than a thread takes to start. */
const SHORT = 64 * 1024;

/** Reads the text of a config. The parser cannot pause, so a long text gets a thread, whose memory ends with it. */
@Service()
export class ConfigReaderService {
  private readonly turns = new FairTurns(
    { all: 1, each: 1, waiting: 20 },
    () => new ToolgateError('TOO_MANY_REQUESTS', 'Many large configs are waiting to be read.', 'Try again shortly.'),
  );

  /** One text often comes twice: to be previewed or replayed, and to be applied. */
  private readonly recent = new LRUCache<string, Draft>({ maxSize: 8 * 2 ** 20, ttl: 120_000, ttlAutopurge: true });

  constructor(private readonly settings: Settings) {}

  async read(tenant: TenantContext, source: string): Promise<Draft> {
    if (source.length <= SHORT || !this.settings.configReader) return draftOfText(source);
    const key = `${tenant.tenantId} ${hash('sha256', source)}`;
    const draft = this.recent.get(key) ?? (await this.readInThread(tenant, source));
    this.recent.set(key, draft, { size: source.length });
    return draft;
  }

  private async readInThread({ tenantId }: TenantContext, source: string): Promise<Draft> {
    const run = () => once(new Worker(this.settings.configReader!, { workerData: source }), 'message');
    const [answer] = (await this.turns.take(tenantId, run)) as [Answer];
    if (!answer.ok) throw new InvalidConfigError(answer.problems);
    const { document, config, outline: text } = answer;
    let outline: Outline | undefined;
    const locate: Draft['locate'] = (problem) => locateIn((outline ??= JSON.parse(text) as Outline), problem);

    // Here and not in the thread, because this is where parsed expressions are kept from one version to the next.
    await runInSlices(parseExpressions(config));
    const problems = checkConfig(config).slice(0, MAX_PROBLEMS);
    if (problems.length > 0) throw new InvalidConfigError(inReadingOrder(problems.map(locate)));
    return { document, config, locate };
  }
}
