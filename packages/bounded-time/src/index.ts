export { ThreadShare } from './thread-share.ts';
export { withTimeLimit } from './time-limit.ts';
