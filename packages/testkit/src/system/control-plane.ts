import type { ChildOptions } from '../processes/child.ts';
import { prepareDatabase } from '../processes/cli.ts';
import { portOf, Service } from '../processes/service.ts';

export interface ControlPlaneAccess {
  url: string;
  operatorKey: string;
}

export class ControlPlane extends Service<{ url: string; operatorKey?: string }> implements ControlPlaneAccess {
  url!: string;
  operatorKey!: string;

  /** After a stop, it comes back on the same port. */
  async start({ flags = [], ...options }: ChildOptions & { flags?: string[] } = {}): Promise<this> {
    await this.launch(['control-plane', '--port', portOf(this.url), ...flags], options);
    this.url = this.ready.url;
    this.operatorKey ??= this.ready.operatorKey!;
    return this;
  }
}

export function startControlPlane(options?: Parameters<ControlPlane['start']>[0]): Promise<ControlPlane> {
  const plane = new ControlPlane();
  return plane.orDispose(async () => {
    if (!options?.env?.DATABASE_URL) await prepareDatabase(plane.dataDir);
    return plane.start(options);
  });
}

export const SHARED_PLANE_VARIABLE = 'TOOLGATE_TEST_CONTROL_PLANE';

/** The control plane that the test run's global setup started, if there is one. */
export function sharedControlPlane(): ControlPlaneAccess | undefined {
  const access = process.env[SHARED_PLANE_VARIABLE];
  return access ? (JSON.parse(access) as ControlPlaneAccess) : undefined;
}
