import {
  alternativesOf,
  configJsonSchema,
  type Shape,
} from '../../../packages/contracts/src/config-file/json-schema.ts';
import { code, page, prose, table } from './markdown.ts';

const shapes = (...values: unknown[]) => values.filter((value) => value instanceof Object) as Shape[];
const isSecret = ({ properties = {} }: Shape) => Object.keys(properties).join() === 'secret';

function typeOf(shape: Shape): string {
  const names = alternativesOf(shape).flatMap((each) => {
    const values = each.enum ?? (each.const === undefined ? undefined : [each.const]);
    if (values) return values.map((value) => code(String(value)));
    if (isSecret(each)) return '`{ secret: NAME }`';
    if (each.type === 'array') return `list of (${typeOf(shapes(each.items)[0] ?? {})})`.replace(/\((\w+)\)/, '$1');
    if (each.type === 'object') return 'mapping';
    if (each.pattern?.includes('ms|')) return 'duration';
    return each.format ?? [each.type ?? 'any'].flat().map((type) => (type === 'string' ? 'text' : type));
  });
  return [...new Set(names)].join(', ');
}

function* rowsUnder(shape: Shape, path: string): Iterable<string[]> {
  for (const each of alternativesOf(shape).filter((one) => !isSecret(one))) {
    for (const [key, value] of Object.entries(each.properties ?? {}))
      yield* rowsOf(shapes(value)[0] ?? {}, path ? `${path}.${key}` : key, each.required?.includes(key));
    for (const member of shapes(each.additionalProperties)) yield* rowsUnder(member, `${path}.NAME`);
    for (const item of shapes(each.items)) yield* rowsUnder(item, `${path}[]`);
  }
}

function* rowsOf(shape: Shape, path: string, required = false): Iterable<string[]> {
  const usual = JSON.stringify(shape.default ?? {}).replace(/^"(.*)"$/, '$1');
  const otherwise = ['{}', '[]', ''].includes(usual) ? '' : code(usual);
  yield [code(path), typeOf(shape), required ? 'required' : otherwise, prose(shape.description)];
  yield* rowsUnder(shape, path);
}

const head = ['Key', 'Value', 'Default', 'Meaning'];

export function configReference(): string {
  const sections = Object.entries(configJsonSchema.properties!).map(([key, shape]) => ({
    key,
    rows: [...rowsOf(shape as Shape, key, configJsonSchema.required?.includes(key))],
  }));
  const server = shapes(shapes(configJsonSchema.properties!.servers)[0]!.additionalProperties)[0]!;
  const connectors = server.allOf!.flatMap((branch) => {
    const options = shapes(shapes(branch.then)[0]!.properties!.options)[0]!;
    return [
      `### ${String(shapes(shapes(branch.if)[0]!.properties!.connector)[0]!.const)}`,
      ...(options.oneOf ?? [options]).map((form) => table(head, [...rowsUnder(form, 'options')])),
    ];
  });
  return page(
    'toolgate.yaml reference',
    'Every key. `NAME` is a name that you choose, and `[]` an item of a list. [toolgate.yaml](../topics/configuration.md) introduces the file.',
    table(
      head,
      sections.flatMap(({ rows }) => (rows.length === 1 ? rows : [])),
    ),
    ...sections.flatMap(({ key, rows }) => (rows.length > 1 ? [`## ${key}`, table(head, rows)] : [])),
    "## Connectors' options",
    ...connectors,
  );
}
