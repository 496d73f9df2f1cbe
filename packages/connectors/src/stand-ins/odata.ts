export type Row = Record<string, unknown>;

const TEXT = String.raw`'(?:[^']|'')*'`;
const clausePattern = new RegExp(
  String.raw`(?:contains\(tolower\((\w+)\),(${TEXT})\)|\(?(\w+) (eq|ge|le) (?:datetime)?(${TEXT}|[\d-]+)\)?)( and | or |$)`,
  'gy',
);

const unquoted = (literal: string) => literal.replace(/^'(.*)'$/s, '$1').replaceAll("''", "'");

function comparable(value: unknown): string {
  const millis = /^\/Date\((\d+)\)\/$/.exec(String(value))?.[1];
  return millis ? new Date(Number(millis)).toISOString().slice(0, 19) : String(value);
}

/** Understands `eq`, `ge`, `le` and `contains(tolower(…),…)`, with groups of `or` joined by `and`. */
export function odataFilter(filter = ''): (row: Row) => boolean {
  const clauses = [...filter.matchAll(clausePattern)];
  if (clauses.map(([clause]) => clause).join('') !== filter) throw new Error(`Invalid filter: ${filter}`);
  const groups: ((row: Row) => boolean)[][] = [[]];
  for (const [, searched, part, field, operator, literal, joiner] of clauses) {
    groups.at(-1)!.push((row) => {
      if (searched) return String(row[searched]).toLowerCase().includes(unquoted(part!));
      if (!(field! in row)) throw new Error(`Could not find a property named '${field}'.`);
      const [has, wanted] = [comparable(row[field!]), unquoted(literal!)];
      return operator === 'eq' ? has === wanted : operator === 'ge' ? has >= wanted : has <= wanted;
    });
    if (joiner === ' and ') groups.push([]);
  }
  return (row) => !filter || groups.every((group) => group.some((test) => test(row)));
}
