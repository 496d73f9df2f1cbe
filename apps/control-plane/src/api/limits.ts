import type { ApolloServerPlugin } from '@apollo/server';
import {
  type DocumentNode,
  GraphQLError,
  Kind,
  type OperationDefinitionNode,
  OperationTypeNode,
  type SelectionNode,
  valueFromASTUntyped,
} from 'graphql';
import type { Limits } from '../limits.ts';

export const MAX_TOKENS = 2000;
export const DEFAULT_PAGE_SIZE = 100;
/** Clients can count on pages of this size: the operator can only allow larger ones. */
export const MAX_PAGE_SIZE = 1000;
/** Tighter than those of a query, since the cost comes again with each event. `perPerson` holds on each replica. */
export const SUBSCRIPTION_LIMITS = { depth: 6, cost: 5000, tokens: 200, characters: 4000, perPerson: 10 };
const ROOT_FIELD_COST = 4000;

type Variables = object | null | undefined;

/**
 * A field costs 1 for each item of the page that it is in, and more at the root, where it goes to the database.
 * Ready-made rules run before the variables are known, so `first: $n` would slip past them.
 */
function measure(document: DocumentNode, operation: OperationDefinitionNode, given: Variables, largestPage: number) {
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables = { ...Object.fromEntries(defaults), ...given };
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  const size = { depth: 0, cost: 0 };
  let fields = 0;

  const visit = (node: SelectionNode, depth: number, times: number, pageSize: number): void => {
    if (node.kind !== Kind.FIELD) {
      const fragment =
        node.kind === Kind.INLINE_FRAGMENT ? node : fragments.find(({ name }) => name.value === node.name.value)!;
      for (const child of fragment.selectionSet.selections) visit(child, depth, times, pageSize);
      return;
    }
    // Fragments that spread one another can multiply a short text without end.
    if (++fields > MAX_TOKENS) throw tooComplex(`The query has over ${MAX_TOKENS} fields.`, 'Ask for fewer.');
    size.depth = Math.max(size.depth, depth);
    size.cost += depth === 1 ? ROOT_FIELD_COST : times;
    const first = node.arguments?.find(({ name }) => name.value === 'first');
    const asked = Number(first && valueFromASTUntyped(first.value, variables));
    const nextPageSize = asked >= 1 ? Math.min(asked, largestPage) : DEFAULT_PAGE_SIZE;
    for (const child of node.selectionSet?.selections ?? []) {
      visit(child, depth + 1, node.name.value === 'nodes' ? times * pageSize : times, nextPageSize);
    }
  };
  for (const node of operation.selectionSet.selections) visit(node, 1, 1, 1);
  return size;
}

const tooComplex = (message: string, remedy: string) =>
  new GraphQLError(message, { extensions: { code: 'QUERY_TOO_COMPLEX', remedy, http: { status: 400 } } });

export function limitSize(
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Variables,
  limits: { depth: number; cost: number; pageSize?: number },
): void {
  const { depth, cost } = measure(document, operation, variables, limits.pageSize ?? MAX_PAGE_SIZE);
  if (depth > limits.depth) throw tooComplex(`The query is ${depth} levels deep.`, `Use at most ${limits.depth}.`);
  if (cost > limits.cost)
    throw tooComplex(`The query costs ${cost}; the limit is ${limits.cost}.`, 'Ask for fewer fields or smaller pages.');
}

export const limitQueries = ({ queryDepth: depth, queryCost: cost, pageSize }: Limits): ApolloServerPlugin => ({
  requestDidStart: async () => ({
    async didResolveOperation({ document, operation, request }) {
      if (operation?.operation === OperationTypeNode.SUBSCRIPTION) {
        const extensions = { code: 'BAD_REQUEST', remedy: 'Post it to /graphql/stream.', http: { status: 400 } };
        throw new GraphQLError('This route takes no subscriptions.', { extensions });
      }
      if (operation) limitSize(document, operation, request.variables, { depth, cost, pageSize });
    },
  }),
});
