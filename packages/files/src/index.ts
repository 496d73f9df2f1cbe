export { DraftFile } from './draft-file.ts';
export { isLocked, takeLock } from './lock.ts';
