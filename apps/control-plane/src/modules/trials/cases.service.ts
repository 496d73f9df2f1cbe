import { ToolgateError } from '@toolgate/contracts';
import { prepareGuards } from '@toolgate/policy';
import { type CaseResult, policyOf, readCaseFile, runCase } from '@toolgate/trials';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import { ConfigReaderService } from '../config/reading/reader.service.ts';
import { mapInSlices } from '../../slices.ts';
import type { PolicyTestArgs } from './trial.types.ts';

@Service()
export class CaseService {
  constructor(
    private readonly configs: ConfigService,
    private readonly reader: ConfigReaderService,
  ) {}

  /** By the config alone, as the command does offline. */
  async run(tenant: TenantContext, { source, draft }: PolicyTestArgs): Promise<CaseResult[]> {
    const { config } = await (typeof draft === 'string'
      ? this.reader.read(tenant, draft)
      : this.configs.current(tenant));
    const file = readCaseFile(source, config);
    if (!file.ok) {
      const { line, message, remedy } = file.problems[0]!;
      throw new ToolgateError('INVALID_INPUT', `The cases are not valid at line ${line}: ${message}`, remedy);
    }
    await prepareGuards(config);
    const policy = policyOf(config);
    return mapInSlices(file.cases, (each) => runCase(policy, each));
  }
}
