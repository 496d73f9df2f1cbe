import {
  buildSchema,
  getNamedType,
  type GraphQLArgument,
  type GraphQLField,
  type GraphQLInputField,
  type GraphQLNamedType,
  type GraphQLType,
  isEnumType,
  isInputObjectType,
  isObjectType,
  isSpecifiedScalarType,
} from 'graphql';
import { code, page, prose, table } from './markdown.ts';

/** Results and pages all have the same fields, so a link goes to what they hold. */
function contentOf(type: GraphQLNamedType): { kind: string; type: GraphQLNamedType } | undefined {
  const { ok, error, nodes, nextCursor, ...rest } = isObjectType(type)
    ? type.getFields()
    : ({} as Record<string, never>);
  if (Object.keys(rest).length > 0) return undefined;
  if (ok && error) return { kind: 'result', type: getNamedType(ok.type) };
  return nodes && nextCursor ? { kind: 'page', type: getNamedType(nodes.type) } : undefined;
}

function linkTo(type: GraphQLType): string {
  const named = getNamedType(type);
  const content = contentOf(named);
  if (content) return `${content.kind} of ${linkTo(content.type)}`;
  return isSpecifiedScalarType(named)
    ? code(String(type))
    : `[${code(String(type))}](#type-${named.name.toLowerCase()})`;
}

type Member = GraphQLArgument | GraphQLInputField | GraphQLField<unknown, unknown>;

function rowOf(member: Member): string[] {
  const usual = 'defaultValue' in member && member.defaultValue !== undefined;
  const rest = usual ? ` Default: ${code(JSON.stringify(member.defaultValue))}.` : '';
  return [code(member.name), linkTo(member.type), prose(member.description) + rest];
}

const describeOperation = ({ name, description, type, args }: GraphQLField<unknown, unknown>) => [
  `### ${name}`,
  `${prose(description)} Returns: ${linkTo(type)}.`,
  table(['Argument', 'Type', 'Meaning'], args.map(rowOf)),
];

function describeType(type: GraphQLNamedType): string[] {
  const fields: Member[] = isObjectType(type) || isInputObjectType(type) ? Object.values(type.getFields()) : [];
  const values = isEnumType(type) ? type.getValues().map(({ name }) => code(name)) : [];
  return [
    `### Type ${type.name}`,
    prose(type.description),
    table(['Field', 'Type', 'Meaning'], fields.map(rowOf)) || values.join(', '),
  ];
}

export function apiReference(sdl: string): string {
  const schema = buildSchema(sdl);
  const roots = {
    Queries: schema.getQueryType()!,
    Mutations: schema.getMutationType()!,
    Subscriptions: schema.getSubscriptionType()!,
  };
  const types = Object.values(schema.getTypeMap()).filter(
    (type) => type.astNode && !contentOf(type) && !Object.values(roots).some((root) => root === type),
  );
  return page(
    'API reference',
    'A result holds either `ok` or an `error`, which is a [`Failure`](#type-failure). A page holds `nodes` and `nextCursor`. [API and SDK](../topics/api.md) covers keys, errors and limits.',
    ...Object.entries(roots).flatMap(([title, root]) => [
      `## ${title}`,
      ...Object.values(root.getFields()).flatMap(describeOperation),
    ]),
    '## Types',
    ...types.flatMap(describeType),
  );
}
