import { dirname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';

/** Loaded only when a feature asks for them, or not installed at all. */
const LEFT_OUT =
  /^(@aws-sdk|@opentelemetry|@nestjs\/(microservices|websockets|platform-express)|pino|pg-native|class-|swagger-ui-dist)/;

/** Each module keeps its own address, by which it finds its files. */
const keepAddresses = {
  name: 'keep-addresses',
  transform: {
    filter: { id: /\.[cm]?js$/, code: /import\.meta\.url|__dirname/ },
    handler: (code, id) =>
      code
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(id).href))
        .replace(/(?<!(const|let|var) |\.)\b__dirname\b/g, JSON.stringify(dirname(id))),
  },
};

/** Terminus would load a second Swagger, and with it a second Nest, from outside the bundle. */
const oneSwagger = {
  name: 'one-swagger',
  transform: {
    filter: { id: /health-check\.decorator\.js$/ },
    handler: (code) =>
      `import * as bundled from '@nestjs/swagger';${code.replace("require('@nestjs/swagger')", 'bundled')}`,
  },
};

/** The bundle runs as the body of a function, where the entry point's shebang and top-level `await` would be errors. */
const wrapEntryPoint = {
  name: 'wrap-entry-point',
  transform: {
    filter: { id: resolve('dist/main.js') },
    handler: (code) => `${code.replace(/^#!.*/, '').replace('const exitCode =', '(async () => { $&')}\n})();`,
  },
};

/**
 * Puts the built service in one file, and gives the path of the script that runs it. The suite starts the service hundreds
 * of times, and most of a start is Node finding and compiling some thousands of modules. The demos and `selftest` cannot
 * run from the bundle. They, most commands and the first relays through each router are tested on `dist/main.js` itself.
 */
export async function bundleService() {
  await build({
    input: resolve('dist/main.js'),
    platform: 'node',
    external: LEFT_OUT,
    plugins: [keepAddresses, oneSwagger, wrapEntryPoint],
    logLevel: 'silent',
    output: {
      dir: 'node_modules/.cache/xrelay-bundle',
      cleanDir: true,
      entryFileNames: 'service.cjs',
      // Node 20 can keep compiled code only for CommonJS.
      format: 'cjs',
      strict: true,
      dynamicImportInCjs: false,
      codeSplitting: false,
      minify: { compress: false, mangle: false },
    },
  });
  return fileURLToPath(new URL('./run-bundle.js', import.meta.url));
}
