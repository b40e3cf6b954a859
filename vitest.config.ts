import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    maxWorkers: 2,
    testTimeout: 120_000,
    // A first run installs MariaDB, ZooKeeper and Redis in its hooks.
    hookTimeout: 900_000,
  },
});
