import { Owner } from '@toolgate/testkit';
import { type Contender, startDirect, startHttpProxy, startMcpProxy, startSupergateway } from './contenders.ts';
import type { Era, LoadGenerator } from './load.ts';
import { compare, type Round, type Schedule, type Shape } from './rounds.ts';
import { type Setup, startToolgate, type ToolgateContender } from './toolgate.ts';

/** All contenders of one set-up, running side by side. */
export class Field extends Owner {
  toolgate!: ToolgateContender;
  direct!: Contender;
  proxies!: Contender[];

  constructor(
    readonly setup: Setup,
    readonly generator: LoadGenerator,
    readonly schedule: Schedule,
  ) {
    super();
  }

  start(): Promise<this> {
    return this.orDispose(async () => {
      this.toolgate = this.own(await startToolgate(this.setup));
      this.direct = this.own(await startDirect(this.setup));
      this.proxies = [this.own(await startMcpProxy(this.setup)), this.own(await startSupergateway(this.setup))];
      if (this.setup.upstream === 'http') this.proxies.push(this.own(await startHttpProxy(this.setup, this.direct)));
      return this;
    });
  }

  get era(): Era {
    return this.setup.era;
  }

  get contenders(): Contender[] {
    return [this.toolgate, ...this.proxies, this.direct];
  }

  compare(shape: Shape): Promise<Map<Contender, Round[]>> {
    return compare(this.generator, this.contenders, shape, this.schedule);
  }
}
