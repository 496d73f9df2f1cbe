import { connectors } from '@toolgate/connectors';
import { z } from 'zod';
import { configSchema } from '../config/config.ts';

export type Shape = z.core.JSONSchema.JSONSchema;

const asShape = (value: unknown): Shape => (typeof value === 'object' && value !== null ? (value as Shape) : {});

function shapeOf(schema: z.ZodType): Shape {
  const { $schema: _, ...shape } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  return shape;
}

/** What editors complete from. The reader also asks it what belongs at a place in the file. */
export const configJsonSchema: Shape = {
  title: 'toolgate.yaml',
  $schema: 'http://json-schema.org/draft-07/schema#',
  ...shapeOf(configSchema),
};

asShape(asShape(configJsonSchema.properties?.servers).additionalProperties).allOf = Object.entries(connectors).map(
  ([name, { options }]) => ({
    if: { required: ['connector'], properties: { connector: { const: name } } },
    // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
    then: { properties: { options: shapeOf(options) } },
  }),
);

/** A server's shape, with the options of the connector that it names. */
export function forConnector(shape: Shape, connector: unknown): Shape {
  const branch = shape.allOf?.find((each) => asShape(asShape(each.if).properties?.connector).const === connector);
  return branch ? { ...shape, properties: { ...shape.properties, ...asShape(branch.then).properties } } : shape;
}

export const alternativesOf = (shape: Shape): Shape[] => shape.anyOf?.flatMap(alternativesOf) ?? [shape];

export const typesOf = (shape: Shape): string[] =>
  typeof shape.type === 'string' && !shape.anyOf
    ? [shape.type]
    : alternativesOf(shape).flatMap(({ type }) => type ?? []);

const collectionOf = (shape: Shape): Shape =>
  alternativesOf(shape).find(({ type }) => type === 'object' || type === 'array') ?? {};

/** The keys that a mapping takes. Empty where the user chooses them. */
export function keysOf(shape: Shape): string[] {
  const { properties, propertyNames } = collectionOf(shape);
  return asShape(propertyNames).enum?.map(String) ?? Object.keys(properties ?? {});
}

export function shapeUnder(shape: Shape, key: string | number): Shape {
  const { items, properties = {}, additionalProperties } = collectionOf(shape);
  if (typeof key === 'number') return asShape(items);
  return asShape(Object.hasOwn(properties, key) ? properties[key] : additionalProperties);
}
