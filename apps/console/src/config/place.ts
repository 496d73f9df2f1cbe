import { type ConfigUpdate, type EditOptions } from '@toolgate/sdk';
import useSWR from 'swr';
import useSWRImmutable from 'swr/immutable';
import { api } from '../api.ts';
import { problemsOf } from '../parts/config-problems.tsx';
import { rulesOf, type Settings, settingsAt, withValue } from './document.ts';

/** These keys of the config in force. The whole of it can be megabytes. */
export const useConfig = (keys: string[], narrowed?: { agent: string }) =>
  useSWR(['config', keys, narrowed], () => api.config.part(keys, narrowed));

/** The version that the page shows. */
export const useVersion = () => useConfig([]).data?.version;

export const useWholeConfig = (version: number) =>
  useSWRImmutable(['whole config', version], () => api.config.get(version));

/** A part of the config that can be edited by itself. */
export interface Place {
  /** Undefined if it does not exist. */
  read: (document: Settings) => Settings | undefined;
  /** As the API names it in a problem. */
  path: (document: Settings) => string[];
  put: (settings: Settings, options: EditOptions, document: Settings) => Promise<ConfigUpdate>;
  remove?: (options: EditOptions) => Promise<ConfigUpdate>;
  /** The whole config with these settings here, if a change here is to be replayed before it is saved. */
  draft?: (document: Settings, settings: Settings) => Settings;
}

export const itemOf = (section: 'servers' | 'agents' | 'users', name: string): Place => ({
  read: (document) => settingsAt(document, section, name),
  path: () => [section, name],
  put: (settings, options) => api[section].put(name, settings, options),
  remove: (options) => api[section].delete(name, options),
});

export const entryOf = (server: string, name: string): Place => ({
  read: (document) => settingsAt(document, 'servers', server, 'tools', name),
  path: () => ['servers', server, 'tools', name],
  put: (settings, options) => api.tools.putEntry(server, name, settings, options),
  remove: (options) => api.tools.deleteEntry(server, name, options),
});

export function ruleOf(name: string): Place {
  const positionIn = (document: Settings) => {
    const found = rulesOf(document).findIndex((rule) => rule.name === name);
    return found < 0 ? rulesOf(document).length : found;
  };
  return {
    read(document) {
      const rule = rulesOf(document)[positionIn(document)];
      return rule && Object.fromEntries(Object.entries(rule).filter(([key]) => key !== 'name'));
    },
    path: (document) => ['rules', String(positionIn(document))],
    put: (settings, options) => api.rules.put(name, settings, options),
    remove: (options) => api.rules.delete(name, options),
    draft: (document, settings) => ({
      ...document,
      rules: rulesOf(document).toSpliced(positionIn(document), 1, { ...settings, name }),
    }),
  };
}

/** Some keys at the top of the config. */
export function keysOf(keys: string[]): Place {
  const only = (document: Settings, wanted: boolean) =>
    Object.fromEntries(Object.entries(document).filter(([key]) => keys.includes(key) === wanted));
  return {
    read: (document) => only(document, true),
    path: () => [],
    put: (settings, options, document) =>
      api.config.apply(JSON.stringify({ ...settings, ...only(document, false) }), options),
  };
}

export const wholeConfig: Place = {
  read: (document) => document,
  path: () => [],
  put: (settings, options) => api.config.apply(JSON.stringify(settings), options),
  draft: (_document, settings) => settings,
};

export class ChangedElsewhere extends Error {
  constructor(readonly theirs: Settings | undefined) {
    super('This was changed elsewhere meanwhile, so nothing was done. Close this and look at it again.');
  }
}

/**
 * The config in force, provided that `place` still holds what the person saw. A change to another part is no conflict.
 * Sending its version with the edit closes the remaining gap.
 */
export async function stillAt(place: Pick<Place, 'read'>, seen: Settings | undefined) {
  const latest = await api.config.get();
  const theirs = place.read(latest.document);
  if (JSON.stringify(theirs) !== JSON.stringify(seen)) throw new ChangedElsewhere(theirs);
  return latest;
}

/** For a part that has no mutation of its own. Undefined settings remove it. */
export async function replacePart(path: string[], seen: Settings | undefined, settings: Settings | undefined) {
  const { version, document } = await stillAt({ read: (whole) => settingsAt(whole, ...path) }, seen);
  const source = JSON.stringify(withValue(document, path, settings));
  await api.config.apply(source, { expectedVersion: version }).catch((error: Error) => {
    // Its lines are those of a text that the person never saw.
    for (const problem of problemsOf(error)) problem.line = null;
    throw error;
  });
}
