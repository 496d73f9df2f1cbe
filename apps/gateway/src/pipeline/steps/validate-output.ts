import { type Entry, messageOf, type Refusal } from '@toolgate/contracts';
import { type Validator, validatorFor } from '@toolgate/json-schema';
import { Json, type JsonObject } from '../../json/json.ts';
import type { ResolvedCall } from '../call.ts';
import type { Step } from '../services.ts';

const adminValidators = new WeakMap<Entry, Validator>();

function adminValidator(entry: Entry): Validator | undefined {
  if (entry.outputSchema && !adminValidators.has(entry))
    adminValidators.set(entry, validatorFor(JSON.stringify(entry.outputSchema)));
  return adminValidators.get(entry);
}

/** A call whose result could not be checked must not run in the first place. */
export const prepareOutputCheck: Step = ({ target }) => {
  try {
    adminValidator(target.entry);
    return undefined;
  } catch (error) {
    const text = `The call was not run: the outputSchema in this tool's entry is not valid (${messageOf(error)}). Ask an admin to correct it.`;
    return { code: 'INVALID_OUTPUT', text };
  }
};

/** A server that declares no schema often sends its data only as JSON text. */
function dataInText(result: Json<JsonObject>): Json | undefined {
  const [block, ...more] = result.get('content')?.items() ?? [];
  try {
    return more.length === 0 ? Json.parse(block!.get<string>('text')!.value, 128) : undefined;
  } catch {
    return undefined;
  }
}

// The validator's own words can quote the result's keys, which nothing has marked as data.
const invalid = (problem: string): Refusal => ({
  code: 'INVALID_OUTPUT',
  mayHaveRun: true,
  text: `The result was withheld: ${problem.replace(/"[^"]{41,}"|"[^"]*[^\w."-][^"]*"(?= (is|must))/g, 'a field')}. The call may have run, so check before repeating it.`,
});

/** `checked` says whether a schema applied. */
export function validateOutput(
  { viewer, pinned, target }: ResolvedCall,
  result: Json<JsonObject>,
): { checked: boolean; refusal?: Refusal } {
  const { content, isError } = result.value;
  if (content !== undefined && !Array.isArray(content))
    return { checked: false, refusal: invalid('its content is not a list') };
  const [own, added] = [pinned?.validateOutput, adminValidator(target.entry)];
  if (isError === true || !(own ?? added)) return { checked: false };
  const data = result.get('structuredContent') ?? (own ? undefined : dataInText(result));
  const { id } = viewer.caller;
  const problem = data ? (own?.(data, id) ?? added?.(data, id)) : 'it has no structured content';
  return { checked: true, refusal: problem ? invalid(`it breaks the tool's output schema, as ${problem}`) : undefined };
}
