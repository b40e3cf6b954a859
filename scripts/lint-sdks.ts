// Runs the usual linters and type checkers of Java, Go and Python on sdks/ and examples/. Generated stubs are left out.
import { join } from 'node:path';
import { ROOT, step } from '../test/support/checkout.js';
import { ensureProgram } from '../test/support/programs.js';
import { condaPython, goWorkspace } from '../test/support/sdks.js';

async function lintJava(): Promise<void> {
  const checkstyle = [ensureProgram('checkstyle'), '-c', 'sdks/java/checkstyle.xml'];
  await step([...checkstyle, '-x', '/(v1|target)$', 'sdks/java/src', 'sdks/java/conformance', 'examples/java'], {
    cwd: ROOT,
  });
}

async function lintGo(): Promise<void> {
  const workspace = await goWorkspace();
  const unformatted = await step(['gofmt', '-l', 'leafmint', 'example'], workspace);
  if (unformatted) throw new Error(`run gofmt on these:\n${unformatted}`);
  const packages = ['leafmint', 'leafmint/internal/...', 'example'];
  await step(['go', 'vet', ...packages], workspace);
  await step([ensureProgram('go-staticcheck'), ...packages], workspace);
}

async function lintPython(): Promise<void> {
  const [ruff, mypy] = [join(condaPython(), 'ruff'), join(condaPython(), 'mypy')];
  const files = ['--config', 'sdks/python/pyproject.toml', 'sdks/python', 'examples/python'];
  await step([ruff, 'check', ...files], { cwd: ROOT });
  await step([ruff, 'format', '--check', ...files], { cwd: ROOT });
  await step([mypy], { cwd: join(ROOT, 'sdks/python') });
}

for (const lint of [lintJava, lintGo, lintPython]) {
  await lint().catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
