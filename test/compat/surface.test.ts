import { readFileSync } from 'node:fs';
import { describe, expect, inject, test } from 'vitest';
import { Stage } from '#dist/sandbox/demo/stage.js';
import { VERSION } from '../../src/interfaces/version.js';
import { createDatabase } from '../support/database.js';
import { forSuite } from '../support/lifetime.js';
import { breaksIn } from './breaks.js';
import { frozenReleases } from './releases.js';
import { graphqlBreaks } from './surface/graphql.js';
import { readSurface } from './surface/index.js';
import { openApiShape } from './surface/openapi.js';

const releases = frozenReleases();

const surface = forSuite(async () => {
  const stage = new Stage();
  return readSurface(stage, await createDatabase(), inject('bundle')).finally(() => stage.close());
});

test('this version is frozen', () => {
  expect(releases.map(({ version }) => version)).toContain(VERSION);
});

describe.each(releases)('this build keeps what $version promised', ({ text, json }) => {
  test.each(Object.entries(json('surface.json')))('%s', (part, promised) => {
    expect(breaksIn(promised, surface[part], [part])).toEqual([]);
  });

  test('openapi.json', () => {
    const current = JSON.parse(readFileSync('openapi.json', 'utf8'));
    expect(breaksIn(openApiShape(json('openapi.json')), openApiShape(current))).toEqual([]);
  });

  test('schema.graphql', () => {
    expect(graphqlBreaks(text('schema.graphql'), readFileSync('schema.graphql', 'utf8'))).toEqual([]);
  });
});
