import path from 'node:path';
import { defineConfig } from 'rolldown';

const here = (file) => path.join(import.meta.dirname, file);

// Node 20 runs no TypeScript, so the benchmark and the workspaces that it uses are bundled. Libraries stay outside.
export default defineConfig({
  input: [
    'main.ts',
    'detection/detection.ts',
    'processes/echo-server.ts',
    'processes/http-proxy.ts',
    'processes/load-generator.ts',
  ].map(here),
  platform: 'node',
  resolve: { conditionNames: ['toolgate-source'] },
  external: /^(?!@toolgate\/|@oxc-project\/)[@a-z]/,
  transform: { target: 'node20.19' },
  output: { dir: here('dist'), cleanDir: true },
});
