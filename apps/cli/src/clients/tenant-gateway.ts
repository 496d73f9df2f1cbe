import { connectToApi } from '../api/client.ts';
import { UsageError } from '../terminal/failure.ts';

/** The address of the tenant's gateways: `preferred` if it is among them, or else the one that they all give. */
export async function tenantGateway(preferred?: string): Promise<string> {
  const gateways = await (await connectToApi()).gateways.list().toArray();
  const serving = gateways.filter(({ revokedAt }) => !revokedAt);
  if (preferred && serving.some(({ origins }) => origins.includes(new URL(preferred).origin))) return preferred;
  const [only, ...others] = new Set(serving.flatMap(({ origins }) => origins.slice(0, 1)));
  if (only && others.length === 0) return only;
  throw new UsageError(
    'USAGE',
    only
      ? `The tenant has gateways at ${[only, ...others].join(', ')}.`
      : 'No gateway of the tenant has given its address.',
    'Name one with --url.',
  );
}
