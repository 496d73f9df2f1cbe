import { type Config, type ConfigProblem, configSchema } from '../config/config.ts';
import type { Format } from './format.ts';
import { configJsonSchema } from './json-schema.ts';
import { readYamlFile, type Refused, type YamlFile } from './yaml-file.ts';

export type { Format } from './format.ts';
export { locateIn, type Outline } from './outline.ts';
export { MAX_CONFIG_BYTES } from './values.ts';
export { inReadingOrder, MAX_PROBLEMS, readYamlFile, type Refused } from './yaml-file.ts';

export type ConfigFile = Omit<YamlFile<typeof configSchema>, 'value'> & { config: Config };
export type ConfigFileResult = ConfigFile | Refused;

// Sections where "nothing" is the cautious reading. Elsewhere, as under `within`, leaving a key out grants more.
const emptyMeansNone =
  /^(servers|groups|identity|users|roles|agents|clients|tracing|rules|budgets|approvals|retention|detection|detection\/(detectors|holidays)|servers\/[^/]+\/(tools|prompts|resources|env|headers|options)|agents\/[^/]+\/(scopes|resources))$/;

const format: Format<typeof configSchema> = {
  schema: configSchema,
  shape: configJsonSchema,
  emptyMeansNone,
  remedies: {
    empty: 'Start it with a line such as "tenant: acme".',
    large: 'Classify similar tools with one "*" pattern.',
    several: 'Remove the "---" line, or keep one tenant in each file.',
  },
};

/** Reads the text of a toolgate.yaml. `check` finds the mistakes that the schema cannot see. */
export function readConfigFile(text: string, check?: (config: Config) => ConfigProblem[]): ConfigFileResult {
  const file = readYamlFile(format, text, check);
  if (!file.ok) return file;
  const { value: config, ...rest } = file;
  return { ...rest, config };
}
