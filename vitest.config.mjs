import { defineConfig } from 'vitest/config';

/** These replace a module of Node's, so they need a process of their own. */
const mocking = [
  'apps/control-plane/src/outbound/outbound.test.ts',
  'apps/gateway/src/sandbox/network/network.test.ts',
];

export default defineConfig({
  resolve: {
    alias: [
      // Without this, graphql is loaded twice and refuses its own types.
      { find: /^graphql$/, replacement: 'graphql/index.js' },
      { find: /^@toolgate\/sdk$/, replacement: `${import.meta.dirname}/packages/sdk/src/index.ts` },
    ],
  },
  oxc: { target: 'node20.19' },
  test: {
    globalSetup: 'packages/testkit/src/database-template.ts',
    projects: [
      { extends: true, test: { name: 'unit', include: ['{apps,packages}/*/src/**/*.test.ts'], exclude: mocking } },
      { extends: true, test: { name: 'mocking', include: mocking, isolate: true } },
      { extends: true, test: { name: 'docs', include: ['test/docs/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['test/**/*.test.ts'],
          exclude: ['test/docs/**'],
          globalSetup: 'packages/testkit/src/vitest-global-setup.ts',
        },
      },
    ],
    // Tests spend much of their time waiting for processes, so even two cores keep three busy.
    maxWorkers: 3,
    // Loading the control plane's source takes seconds, so a worker keeps it for its next file.
    isolate: false,
    unstubEnvs: true,
    testTimeout: 60_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
