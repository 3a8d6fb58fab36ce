import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';

/** Loaded only when a feature asks for them, or not installed at all. */
const LEFT_OUT =
  /^(@aws-sdk|@sqlite\.org|@opentelemetry|@nestjs\/(microservices|websockets|platform-express)|pino|pg-native|class-|swagger-ui-dist)/;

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

/**
 * The built service in a few files. The suite starts it hundreds of times, and most of a start is Node finding some
 * thousands of modules. The demos, the commands and the first relays through each router run `dist/main.js` itself.
 */
export async function bundleService() {
  const dir = resolve('node_modules/.cache/xrelay-bundle');
  await build({
    input: resolve('dist/main.js'),
    platform: 'node',
    external: LEFT_OUT,
    plugins: [keepAddresses, oneSwagger],
    logLevel: 'silent',
    output: {
      dir,
      cleanDir: true,
      entryFileNames: '[name].mjs',
      chunkFileNames: '[name]-[hash].mjs',
      // A test's service lives for seconds, which is too short for V8's optimizer to repay the CPU that it takes.
      banner: `import { setFlagsFromString as setV8Flags } from 'node:v8'; setV8Flags('--no-turbofan');`,
      minify: { compress: false, mangle: false },
    },
  });
  return resolve(dir, 'main.mjs');
}
