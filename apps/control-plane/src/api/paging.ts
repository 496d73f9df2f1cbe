import { type GraphQLSchema, isObjectType } from 'graphql';
import { ArgsType, Field, Int, ObjectType } from 'type-graphql';
import { z } from 'zod';
import type { Class } from '../container.ts';
import { parseInput } from '../input.ts';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from './limits.ts';

@ArgsType()
export class PageArgs {
  @Field(() => Int, { description: `How many items to return, from 1 to ${MAX_PAGE_SIZE} or the operator's limit.` })
  first: number = DEFAULT_PAGE_SIZE;

  @Field(() => String, { nullable: true, description: 'The `nextCursor` of the page before.' })
  after?: string | null;
}

@ArgsType()
export class SearchArgs extends PageArgs {
  @Field(() => String, { nullable: true, description: 'Only the items that hold this text, in any letter case.' })
  search?: string | null;
}

export function searchFor(search: string | null | undefined): (...texts: (string | undefined)[]) => boolean {
  const wanted = search?.toLowerCase();
  return (...texts) => !wanted || texts.some((text) => text?.toLowerCase().includes(wanted));
}

export interface Page<Node> {
  nodes: Node[];
  nextCursor: string | null;
}

/** The GraphQL type `<name>Page`. Call it once for each type, outside any decorator's callback. */
export function pageType(node: Class, name = node.name): Class {
  @ObjectType(`${name}Page`, { description: 'One page of a list.' })
  class PageType {
    @Field(() => [node], { description: 'The items on this page.' })
    nodes!: object[];

    @Field(() => String, { nullable: true, description: 'Pass it as `after` for the next page. Null on the last.' })
    nextCursor!: string | null;
  }
  return PageType;
}

/** Checks the `first` of every field that has one. */
export function limitPages(schema: GraphQLSchema, largest: number): void {
  const pageSize = z.int().refine((size) => size >= 1 && size <= largest, `Ask for 1 to ${largest} items`);
  const fields = Object.values(schema.getTypeMap())
    .filter(isObjectType)
    .flatMap((type) => Object.values(type.getFields()));
  for (const field of fields.filter(({ args }) => args.some(({ name }) => name === 'first'))) {
    const resolve = field.resolve!;
    field.resolve = (source, args, context, info) => {
      parseInput(pageSize, args.first, 'page size');
      return resolve(source, args, context, info);
    };
  }
}

function decodeCursor(cursor: string): unknown {
  try {
    return JSON.parse(Buffer.from(cursor, 'base64url').toString());
  } catch {
    return undefined;
  }
}

/**
 * Reads one page by key, so that rows added or removed meanwhile shift nothing.
 * `load` returns up to `limit` nodes that come after the given position, in order. To end a page early, `fits` rejects
 * its last nodes.
 */
export async function readPage<Node, Position>(
  { first, after }: PageArgs,
  position: { schema: z.ZodType<Position>; of(node: Node): Position },
  load: (after: Position | undefined, limit: number) => Node[] | Promise<Node[]>,
  fits: (node: Node) => boolean = () => true,
): Promise<Page<Node>> {
  const cursor = z.custom<Position>(
    (value) => position.schema.safeParse(value).success,
    'Pass a nextCursor of this list',
  );
  const found = await load(after ? parseInput(cursor, decodeCursor(after), 'cursor') : undefined, first + 1);
  const nodes = found.slice(0, first).filter(fits);
  const last = found.length > nodes.length ? position.of(nodes.at(-1)!) : undefined;
  return { nodes, nextCursor: last === undefined ? null : Buffer.from(JSON.stringify(last)).toString('base64url') };
}

export const byId = { schema: z.string(), of: ({ id }: { id: string }) => id };
export const byUuid = { ...byId, schema: z.guid() };

/** A page of a list that is already in memory, such as a section of the config. */
export const pageByName = <Node extends { name: string }>(args: PageArgs, all: Node[]): Promise<Page<Node>> =>
  readPage(args, { schema: z.string(), of: ({ name }: Node) => name }, (after = '', limit) =>
    all
      .filter(({ name }) => name > after)
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .slice(0, limit),
  );
