import { type Config, type ConfigProblem, messageOf } from '@toolgate/contracts';
import { bySource } from '../rules/by-source.ts';
import { compileExpression, environment } from '../rules/expression.ts';
import { referencesOf } from '../rules/references.ts';
import { fieldsOf } from '../rules/variables.ts';

type Finding = Omit<ConfigProblem, 'path'>;

export type Guard = Config['rules' | 'budgets'][number];

export const expressionOf = (guard: Guard): [key: string, source: string] =>
  'when' in guard ? ['when', guard.when] : ['sum', guard.sum];

const variables = ['args', ...Object.keys(fieldsOf), 'now'];
const builtIns = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint', 'google'];

function checkPath([variable = '', field]: string[]): Finding[] {
  if (!variables.includes(variable)) {
    if (builtIns.includes(variable)) return [];
    const remedy = `Use ${variables.join(', ')}. An argument is written args.${variable}, and text goes in quotes.`;
    return [{ message: `There is no variable "${variable}".`, remedy }];
  }
  const fields: readonly string[] | undefined = fieldsOf[variable as keyof typeof fieldsOf];
  if (!fields || field === undefined || fields.includes(field)) return [];
  return [{ message: `${variable} has no field "${field}".`, remedy: `Use one of ${fields.join(', ')}.` }];
}

/** Finds what would make an expression fail on every call. */
export const checkExpression = bySource((source): Finding[] => {
  try {
    compileExpression(source);
    const { paths, functions } = referencesOf(source);
    const unknown = functions.filter((name) => /^[a-z]/i.test(name) && !environment.funcs.find(name));
    return [
      ...paths.flatMap(checkPath),
      ...unknown.map((name) => ({
        message: `CEL has no function "${name}".`,
        remedy: 'Use a standard one, such as size, contains, startsWith, endsWith, matches or lowerAscii.',
      })),
    ];
  } catch (error) {
    const message = `This is not valid CEL: ${messageOf(error).replace('<input>:', 'at ').slice(0, 200)}`;
    return [{ message, remedy: 'Write an expression such as args.amount > 1000 && user.role == "employee".' }];
  }
});
