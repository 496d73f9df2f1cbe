export { DefinitionIndex, type DefinedTool } from './definition-index.ts';
export { ToolSearch } from './tool-search.ts';
