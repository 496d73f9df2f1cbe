export { guardSettings, type Table, tablesOf } from './guard.ts';
export { loadSqlParser } from './parser.ts';
export { type Reading, readStatement } from './statement.ts';
