import type { Refusal } from '@toolgate/contracts';
import { isJsonObject } from '../../json/json.ts';
import type { Pinned } from '../../registry/pinned.ts';
import type { Call } from '../call.ts';
import type { Step } from '../services.ts';

export const invalidArguments = (problem: string): Refusal => ({
  code: 'INVALID_ARGUMENTS',
  text: `Invalid arguments: ${problem}. The call was not run. Correct them and call again.`,
});

export function checkArguments({ operation, args, viewer }: Call, pinned: Pinned | undefined): Refusal | undefined {
  // Parsers disagree on which of two equal keys counts, so the server might not get the value that was judged.
  if (operation.body.repeatsKey) return invalidArguments('a key is given twice');
  if (!isJsonObject(args.value)) return invalidArguments('"arguments" must be an object');
  const problem = operation.method === 'tools/call' ? pinned?.validateInput(args, viewer.caller.id) : undefined;
  return problem ? invalidArguments(problem) : undefined;
}

export const validateInput: Step = (call) => checkArguments(call, call.pinned);
