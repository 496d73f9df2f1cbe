import type { FeedContext } from '../../api/context.ts';
import { Service } from '../../container.ts';
import { wakeUps } from '../../wake-ups.ts';
import type { InboxChange } from './approval.types.ts';
import { InboxService } from './inbox.service.ts';
import { LifecycleService } from './lifecycle.service.ts';

/** Tells a person when the requests that they may see change, and nothing of anyone else's. */
@Service()
export class InboxFeedService {
  constructor(
    private readonly inbox: InboxService,
    private readonly lifecycle: LifecycleService,
  ) {}

  async *changes({ ended, ...principal }: FeedContext): AsyncGenerator<InboxChange> {
    let told: string | undefined;
    for await (const _ of wakeUps((wake) => this.lifecycle.watch(principal.tenant!, wake), ended)) {
      const version = await this.inbox.versionFor(principal);
      if (version !== told) yield { waiting: (await this.inbox.waitingFor(principal.tenant!)).length };
      told = version;
    }
  }
}
