import {
  ApplyConfig,
  ConfigHistory,
  DiffConfig,
  type EditFragment,
  GetConfig,
  PreviewConfig,
  type PreviewConfigMutation,
  ReviewConfig,
  RollBackConfig,
} from '../generated/operations.ts';
import type { Operation, Transport } from '../transport.ts';

export interface EditOptions {
  /** Fails with `VERSION_CONFLICT` unless this version is in force. */
  expectedVersion?: number;
  /** Reports what would change, and changes nothing. */
  dryRun?: boolean;
}

/** As in toolgate.yaml. */
export type Settings = Record<string, unknown>;

export type ConfigUpdate = Omit<NonNullable<EditFragment['ok']>, 'agentKeys'> & {
  /** By name, for new agents only. They are not shown again. */
  agentKeys: Record<string, string>;
};

export type ConfigPreview = Omit<NonNullable<PreviewConfigMutation['result']['ok']>, 'agentKeys'>;

export async function edit<Variables>(
  api: Transport,
  mutation: Operation<{ result: EditFragment }, Variables>,
  variables: NoInfer<Variables>,
): Promise<ConfigUpdate> {
  const update = await api.mutate(mutation, variables);
  return { ...update, agentKeys: Object.fromEntries(update.agentKeys.map(({ agent, secret }) => [agent, secret])) };
}

/** `put` and `delete` for a section of the config that holds things by name. */
export const sectionEditor = (
  api: Transport,
  put: Operation<{ result: EditFragment }, EditOptions & { name: string; settings: Settings }>,
  remove: Operation<{ result: EditFragment }, EditOptions & { name: string }>,
) => ({
  /** Adds it, or replaces all its settings. */
  put: (name: string, settings: Settings, options?: EditOptions) => edit(api, put, { name, settings, ...options }),
  delete: (name: string, options?: EditOptions) => edit(api, remove, { name, ...options }),
});

export const config = (api: Transport) => ({
  /** Replaces the whole config with the text of a toolgate.yaml. */
  apply: (source: string, options?: EditOptions) => edit(api, ApplyConfig, { source, ...options }),
  /** A dry run that also gives the values that differ, and which changes made elsewhere would be `overwritten`. */
  preview: (source: string): Promise<ConfigPreview> => api.mutate(PreviewConfig, { source }),
  get: async (version?: number) => (await api.request(GetConfig, { version })).config,
  /** Only these keys of the document in force and, with `agent`, only that one of the agents. */
  part: async (keys: string[], options?: { agent?: string }) =>
    (await api.request(GetConfig, { keys, ...options })).config,
  history: () => api.list(ConfigHistory),
  /** With values, but none that could be a credential. `to` is by default the version in force. */
  diff: async (from: number, to?: number) => (await api.request(DiffConfig, { from, to })).configDiff,
  /** Makes a new version that equals an earlier one. */
  rollback: (version: number, options?: EditOptions) => edit(api, RollBackConfig, { version, ...options }),
  /** What the entries match now, and warnings. */
  review: async () => (await api.request(ReviewConfig, {})).configReview,
});
