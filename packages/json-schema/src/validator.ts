import { withTimeLimit } from '@toolgate/bounded-time';
import type { ErrorObject } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { LRUCache } from 'lru-cache';
import { assertValidSchema, type Dialect, dialectsFor } from './dialects.ts';
import { lengthKeywords } from './lengths.ts';
import { compilePattern } from './patterns.ts';
import { SlowChecks } from './slow-checks.ts';

/** Says what is wrong with a value, naming the field, or gives undefined. */
export type Validator = (json: { value: unknown; text: string }, caller?: string) => string | undefined;

type JsonObject = Record<string, unknown>;

const MAX_SCHEMA_CHARACTERS = 1024 * 1024;
const COMPILE_LIMIT_MS = 2000;

// These two are not JSON Schema's, and their expressions backtrack or hold state.
const { url: _url, byte: _byte, ...formats } = fullFormats;

// OpenAPI writes `nullable` beside `$ref` and `allOf`, where Ajv refuses it.
function withoutStrayNullable(_key: string, value: unknown): unknown {
  const schema = value as JsonObject | null;
  if (typeof schema?.nullable === 'boolean' && !schema.type) delete schema.nullable;
  return value;
}

function describe({ instancePath, message, params, keyword }: ErrorObject): string {
  const { missingProperty, additionalProperty, unevaluatedProperty, allowedValues } = params as Partial<
    Record<string, string>
  >;
  const unexpected = additionalProperty ?? unevaluatedProperty;
  const path = [...instancePath.split('/').slice(1), missingProperty ?? unexpected ?? []].flat();
  const field = path.length > 0 ? JSON.stringify(path.join('.').slice(0, 200)) : 'the value';
  if (missingProperty !== undefined) return `${field} is required`;
  if (unexpected !== undefined || keyword === 'false schema' || keyword === 'not') return `${field} is not allowed`;
  return allowedValues
    ? `${field} must be one of ${JSON.stringify(allowedValues).slice(0, 300)}`
    : `${field} ${message}`;
}

function compileAs(Dialect: Dialect, schema: JsonObject, text: string): Validator {
  assertValidSchema(Dialect, schema);
  // References can multiply work exponentially, and uniqueItems is quadratic.
  let mayBeSlow = /"(\$ref|\$dynamicRef|\$recursiveRef|uniqueItems)"/.test(text);
  const regExp = Object.assign((source: string) => compilePattern(source, () => (mayBeSlow = true)), { code: '' });
  // An instance of its own, so that no `$id` can make one tool's schema stand for another's.
  const ajv = new Dialect({
    strict: false,
    logger: false,
    meta: /"\$ref":\s*"https?:\/\/json-schema\.org\//.test(text),
    validateSchema: false,
    ownProperties: true,
    multipleOfPrecision: 7,
    inlineRefs: false,
    formats,
    code: { regExp, optimize: false },
  }).removeKeyword('id');
  for (const definition of lengthKeywords) ajv.removeKeyword(definition.keyword).addKeyword(definition);
  const validate = ajv.compile(schema);
  const slowChecks = mayBeSlow ? new SlowChecks() : undefined;
  return ({ value, text: input }, caller = '') => {
    if (slowChecks?.bars(caller)) return 'checks against its schema have been too slow; try again in some seconds';
    try {
      const valid = slowChecks ? slowChecks.run(caller, input.length, () => validate(value)) : validate(value);
      return valid ? undefined : [...new Set(validate.errors?.slice(0, 3).map(describe))].join('; ');
    } catch {
      return 'the value is too complex to check against its schema';
    }
  };
}

/** Throws, with the reason, if the schema cannot be enforced. */
export function compileValidator(text: string): Validator {
  if (text.length > MAX_SCHEMA_CHARACTERS) throw new Error('it is larger than 1 MiB');
  // With `$async`, Ajv would answer every value with a promise, which reads as "valid".
  const { $schema, $async: _, ...schema } = JSON.parse(text, withoutStrayNullable) as JsonObject;
  const [first, fallback] = dialectsFor($schema) as [Dialect, Dialect?];
  const attempt = (dialect: Dialect) => {
    const compile = () => compileAs(dialect, schema, text);
    return text.length > 20_000 ? withTimeLimit(COMPILE_LIMIT_MS, compile) : compile();
  };
  try {
    return attempt(first);
  } catch (error) {
    if (!fallback) throw error;
    return attempt(fallback);
  }
}

const compiled = new LRUCache<string, Validator>({ max: 2000, memoMethod: compileValidator });

/** Keyed by content, so a new bundle compiles only what changed. */
export const validatorFor = (text: string): Validator => compiled.memo(text);
