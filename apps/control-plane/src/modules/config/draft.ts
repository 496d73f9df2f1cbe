import type { Config, ConfigDocument, ConfigProblem } from '@toolgate/contracts';
import { MAX_CONFIG_BYTES, MAX_PROBLEMS, readConfigFile } from '@toolgate/contracts/config-file';
import { checkConfig } from '@toolgate/policy';
import { InvalidConfigError } from '../../failure.ts';
import type { StoredConfig } from './config.service.ts';
import { type Items, itemsOf, type Section, sectionOf } from './edits.ts';

/** A valid config that is not stored yet. */
export interface Draft {
  document: ConfigDocument;
  config: Config;
  /** The earlier version that it is a copy of. */
  restores?: number;
  /** It is a toolgate.yaml that someone keeps. */
  isFile?: boolean;
  locate(problem: ConfigProblem): ConfigProblem;
}

export function draftOfText(source: string): Draft {
  const read = readConfigFile(source, checkConfig);
  if (!read.ok) throw new InvalidConfigError(read.problems);
  return read;
}

/** Read as a file, so that both get the same checks, but without positions in a text that the sender never saw. */
export function draftOfDocument(document: object): Draft {
  const read = readConfigFile(JSON.stringify(document), checkConfig);
  if (read.ok) return { ...read, locate: (problem) => problem };
  throw new InvalidConfigError(read.problems.map(({ path, message, remedy }) => ({ path, message, remedy })));
}

/** The same for a change within one section. Only the items that it touched are read, as reading is what costs. */
export function draftOfEdit(current: StoredConfig, key: Section[0], edited: object): Draft {
  if (Buffer.byteLength(JSON.stringify(edited)) > MAX_CONFIG_BYTES) return draftOfDocument(edited);
  const [stored, wanted] = [itemsOf(current.document[key]), itemsOf((edited as ConfigDocument)[key])];
  const names = [...wanted.keys()];
  const touched = [...wanted].filter(([name, item]) => item !== stored.get(name));

  const read = readConfigFile(JSON.stringify({ tenant: current.config.tenant, [key]: sectionOf(key, touched) }));
  if (!read.ok) {
    const inWhole = (step: string | number, depth: number) =>
      depth === 1 && typeof step === 'number' ? names.indexOf(touched[step]![0]) : step;
    throw new InvalidConfigError(
      read.problems.map(({ path, message, remedy }) => ({ path: path.map(inWhole), message, remedy })),
    );
  }

  function merged<Whole extends ConfigDocument | Config>(whole: Whole, kept: Items, part: Whole): Whole {
    for (const [name, item] of itemsOf(part[key])) kept.set(name, item);
    return {
      ...whole,
      [key]: sectionOf(
        key,
        names.map((name) => [name, kept.get(name)!]),
      ),
    };
  }
  return draftOfParsed({
    document: merged(current.document, stored, read.document),
    config: merged(current.config, itemsOf(current.config[key]), read.config),
  });
}

/** Of a document that fits the schema, such as a stored one. */
export function draftOfParsed({ document, config }: Omit<StoredConfig, 'version'>): Draft {
  const problems = checkConfig(config);
  if (problems.length > 0) throw new InvalidConfigError(problems.slice(0, MAX_PROBLEMS));
  return { document, config, locate: (problem) => problem };
}

export function requireTenant(draft: Draft, slug: string): void {
  if (draft.config.tenant === slug) return;
  const message = `This config is for the tenant "${draft.config.tenant}", but the key belongs to "${slug}".`;
  const remedy = `Use a key of "${draft.config.tenant}", or write tenant: ${slug}.`;
  throw new InvalidConfigError([draft.locate({ path: ['tenant'], message, remedy })]);
}
