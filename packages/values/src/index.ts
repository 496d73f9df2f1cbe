export * from './chunks.ts';
export * from './loopback.ts';
export * from './matches.ts';
export * from './values.ts';
