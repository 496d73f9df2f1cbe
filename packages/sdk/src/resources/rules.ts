import { DeleteRule, PutRule, Rules } from '../generated/operations.ts';
import type { Transport } from '../transport.ts';
import { sectionEditor } from './config.ts';

export const rules = (api: Transport) => ({
  list: (filter?: { search?: string }) => api.list(Rules, filter),
  ...sectionEditor(api, PutRule, DeleteRule),
});
