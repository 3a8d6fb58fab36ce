import { existsSync, readdirSync } from 'node:fs';

/** Every folder of src/modules that has a descriptor is a lane, so a new one is checked without being listed here. */
const LANES = readdirSync('src/modules')
  .filter((name) => existsSync(`src/modules/${name}/lane.ts`))
  .join('|');
const ENGINES = 'sending|chain';

const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
    forbid('no-cycles', 'No module depends on itself.', {}, { circular: true }),
    forbid(
      'resolvable',
      'An import that cannot be resolved would escape every other rule.',
      {},
      { couldNotResolve: true },
    ),
    forbid(
      'pure-domain',
      'The domain uses only itself and libraries for hashes and base58: no Nest, TypeORM, ethers or Node.',
      { path: '^src/domain/' },
      { pathNot: ['^src/domain/', 'node_modules/(@noble/hashes|@scure/base)/'] },
    ),
    forbid(
      'application-without-framework',
      'Use cases know only the domain and their own ports.',
      { path: '^src/application/' },
      { pathNot: '^src/(domain|application)/' },
    ),
    forbid(
      'adapters-point-inward',
      'Interfaces and infrastructure meet only in modules.',
      { path: '^src/(interfaces|infrastructure)/' },
      { path: '^src/', pathNot: ['^src/(domain|application)/', '^src/$1/'] },
    ),
    forbid(
      'typeorm-stays-in-postgres',
      'EntityManager never leaves the PostgreSQL adapter.',
      { path: '^src/', pathNot: '^src/infrastructure/postgres/' },
      { path: 'node_modules/(typeorm|pg)/' },
    ),
    forbid(
      'lanes-apart',
      'A lane never imports another lane.',
      { path: `^src/.*/(${LANES})[/.]` },
      { path: `^src/.*/(${LANES})[/.]`, pathNot: '/$1[/.]' },
    ),
    forbid(
      'engines-know-no-lane',
      'An engine never imports a lane.',
      { path: `^src/.*/(${ENGINES})[/.]` },
      { path: `^src/.*/(${LANES})[/.]` },
    ),
    forbid(
      'lanes-plug-in',
      'The service reaches the wiring of a lane only through the list of lanes.',
      { path: '^src/', pathNot: [`^src/modules/(${LANES})/`, '^src/modules/lanes\\.ts$'] },
      { path: `^src/modules/(${LANES})/` },
    ),
    forbid(
      'sandbox-is-a-witness',
      'It checks the service, so it shares no code with it.',
      { path: '^sandbox/' },
      { path: '^src/' },
    ),
    forbid(
      'shipped-code-runs-when-installed',
      'Development dependencies are not installed with the package.',
      { path: '^(src|sandbox)/' },
      { dependencyTypes: ['npm-dev'], pathNot: 'node_modules/@types/' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
