import { readdirSync, readFileSync } from 'node:fs';
import { leanUndici } from './scripts/lean-undici.mjs';
import { licenceNotices } from './scripts/licence-notices.mjs';
import { sqlParserWasm } from './scripts/sql-parser-wasm.mjs';

// These run inside sandboxes, where nothing else of the bundle is.
const inside = 'apps/gateway/src/sandbox/inside';
const sandboxHelpers = {
  name: 'sandbox-helpers',
  generateBundle() {
    for (const name of readdirSync(inside))
      this.emitFile({ type: 'asset', fileName: `inside/${name}`, source: readFileSync(`${inside}/${name}`) });
  },
};

// Everything is bundled, so an installed Toolgate runs exactly the locked versions.
export default {
  input: {
    cli: 'apps/cli/src/main.ts',
    'up-gateway': 'apps/cli/src/up/gateway-child.ts',
    connector: 'packages/connectors/src/main.ts',
    'config-reader': 'apps/control-plane/src/modules/config/reading/thread.ts',
    'find-postgres': 'apps/control-plane/src/private-postgres/find-postgres.ts',
  },
  platform: 'node',
  resolve: {
    conditionNames: ['toolgate-source'],
    mainFields: ['main', 'module'],
    alias: {
      // Its `main` loads files in a way that no bundler can follow.
      'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
      // The same source as its build for Node, which reads an environment variable for every token.
      yaml$: `${import.meta.dirname}/node_modules/yaml/browser/index.js`,
    },
  },
  // type-graphql imports it only for validation, which is off.
  external: ['class-validator'],
  // graphql otherwise checks each value of an answer for a second copy of itself.
  transform: { target: 'node20.19', define: { 'process.env.NODE_ENV': '"production"' } },
  plugins: [licenceNotices(), leanUndici(), sandboxHelpers, sqlParserWasm()],
  // Node keeps every loaded file's text in memory, so comments are left out, and so are the characters that would
  // double its size. The licence notices have their own file.
  output: { charset: 'ascii', comments: false, dir: 'dist', format: 'esm', keepNames: true, cleanDir: true },
};
