import type { Config } from '@toolgate/contracts';
import { KEY_PREFIX_LENGTH } from './item.entity.ts';

const likeOf = (pattern: string) => pattern.replace(/[\\%_]/g, '\\$&').replaceAll('*', '%');

/**
 * A condition on `item`, with its parameters, that passes over nearly all tools that an entry matches. One with an odd
 * or long name stays in, as its key is not its name, so `entryFor` has the last word.
 */
export function unmatchedTools({ servers }: Config): [string, object] {
  const entries = Object.entries(servers).flatMap(([alias, { tools }]) =>
    Object.keys(tools).map((name) => `${alias} ${name}`),
  );
  const named = `item.server || ' ' || item.key`;
  return [
    `(length(item.key) > ${KEY_PREFIX_LENGTH} OR NOT (${named} = ANY(:exact) OR ${named} LIKE ANY(:patterns)))`,
    { exact: entries, patterns: entries.filter((entry) => entry.includes('*')).map(likeOf) },
  ];
}
