import type { ConfigDocument } from '@toolgate/contracts';
import type { ConfigArgs } from './config.types.ts';

const only = (members: object, keys: string[]) =>
  Object.fromEntries(Object.entries(members).filter(([key]) => keys.includes(key)));

/** The document in its own shape, without what was not asked for. */
export function partOf(document: ConfigDocument, { keys, agent }: ConfigArgs): object {
  const { agents } = document;
  const narrowed = agents && typeof agent === 'string' ? { ...document, agents: only(agents, [agent]) } : document;
  return keys ? only(narrowed, keys) : narrowed;
}
