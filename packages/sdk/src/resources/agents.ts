import { Agents, DeleteAgent, PutAgent } from '../generated/operations.ts';
import type { Transport } from '../transport.ts';
import { sectionEditor } from './config.ts';

export const agents = (api: Transport) => ({
  list: (filter?: { search?: string }) => api.list(Agents, filter),
  ...sectionEditor(api, PutAgent, DeleteAgent),
});
