import type { Toolgate } from '@toolgate/sdk';
import {
  buildClientSchema,
  getIntrospectionQuery,
  getNamedType,
  getNullableType,
  type GraphQLField,
  type GraphQLOutputType,
  type IntrospectionQuery,
  isObjectType,
  isRequiredArgument,
} from 'graphql';
import type { FilledTenant } from './filled-tenant.ts';

export type Field = GraphQLField<unknown, unknown>;

/** What the mutations before this one gave, by name. */
// oxlint-disable-next-line typescript/no-explicit-any -- each has its own type in the schema
export type Made = Record<string, any>;

export interface Request {
  /** By default the first admin's key. */
  as?: Toolgate;
  [argument: string]: unknown;
}

/** Prepares a request, which is then timed. */
export type Input = (tenant: FilledTenant, round: number, made: Made) => Request | Promise<Request>;

export async function fieldsOf(api: Toolgate): Promise<Record<'query' | 'mutation', Map<string, Field>>> {
  const schema = buildClientSchema(await api.request<IntrospectionQuery>(getIntrospectionQuery()));
  return {
    query: new Map(Object.entries(schema.getQueryType()!.getFields())),
    mutation: new Map(Object.entries(schema.getMutationType()!.getFields())),
  };
}

function selectionOf(type: GraphQLOutputType, depth = 0): string {
  const named = getNamedType(type);
  if (!isObjectType(named)) return '';
  const fields = Object.values(named.getFields()).filter(
    (field) => !field.args.some(isRequiredArgument) && (depth < 4 || !isObjectType(getNamedType(field.type))),
  );
  return `{ ${fields.map((field) => `${field.name} ${selectionOf(field.type, depth + 1)}`).join(' ')} }`;
}

/** The text of a request for all that a field gives. A list is asked for its first 100 items. */
export function textOf(kind: string, { name, args, type }: Field): string {
  const variables = args.filter((arg) => arg.name !== 'first');
  const declared = variables.map(
    (arg) => `$${arg.name}: ${String(isRequiredArgument(arg) ? arg.type : getNullableType(arg.type))}`,
  );
  const passed = args.map((arg) => `${arg.name}: ${arg.name === 'first' ? 100 : `$${arg.name}`}`);
  const list = (items: string[]) => (items.length > 0 ? `(${items.join(', ')})` : '');
  return `${kind} ${list(declared)} { answer: ${name}${list(passed)} ${selectionOf(type)} }`;
}
