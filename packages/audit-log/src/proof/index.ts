export type { Break } from './break.ts';
export { type Kept, openCheckpoint, writeCheckpoint } from './checkpoint.ts';
export { LineReader } from './line-reader.ts';
export { ProofWriter } from './proof-writer.ts';
export type { Trust } from './trust.ts';
export { type Verification, verifyExport, type Whole } from './verify.ts';
export { verifyParts } from './verify-parts.ts';
