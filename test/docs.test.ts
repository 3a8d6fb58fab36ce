import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const DOCS = readdirSync('docs').filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'CONTRIBUTING.md', 'sdk/README.md', ...DOCS.map((name) => `docs/${name}`)];
/** These files' descriptions become tables in docs/, so their links are relative to that folder. */
const DESCRIPTIONS = ['src/infrastructure/config/variables.ts', 'src/infrastructure/config/file-schema.ts'];

const proseOf = (path: string) => readFileSync(path, 'utf8').replace(/^ *```.*?^ *```/gms, '');

const linksOf = (path: string) =>
  [...proseOf(path).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link).filter((link) => !/^\w+:/.test(link));

/** GitHub makes an anchor from a heading by lowering its case, dropping punctuation and turning spaces into hyphens. */
const anchorsOf = (path: string) =>
  [...proseOf(path).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function resolves(from: string, link: string): boolean {
  const [file, anchor] = link.split('#');
  const target = file ? join(DESCRIPTIONS.includes(from) ? 'docs' : dirname(from), file) : from;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test('every relative link of the manual leads to a file, and to a heading if it names one', () => {
  const broken = [...PAGES, ...DESCRIPTIONS].flatMap((path) =>
    linksOf(path)
      .filter((link) => !resolves(path, link))
      .map((link) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(DOCS.map((name) => `docs/${name}`)));
});
