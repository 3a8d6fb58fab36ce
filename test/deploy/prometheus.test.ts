import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { WAIT_CODES } from '../../src/domain/cctp/wait-codes.js';
import { INTEROP_WAITS } from '../../src/domain/interop/message.js';
import { tempFolder } from '../support/database.js';
import { alerts, ALERTS_FILE, dashboard, panels, queries, readText, readYaml } from './assets.js';
import { tool } from './tools.js';

const promtool = tool('promtool');
const UNIT_TESTS = 'deploy/prometheus/alerts.test.yml';
const names = alerts.map(({ alert }) => alert);

describe('the alerts', () => {
  promtool.test('are valid, and so is the configuration that loads them', async () => {
    await promtool.run(['check', 'rules', '--lint-fatal', ALERTS_FILE]);
    await promtool.run(['check', 'config', '--syntax-only', 'deploy/prometheus/prometheus.yml']);
  });

  promtool.test('fire when their unit tests say, and not before', async () => {
    await promtool.run(['test', 'rules', UNIT_TESTS]);
  });

  test('each fire in a unit test', () => {
    const samples = readYaml(UNIT_TESTS)
      .tests.flatMap((story) => story.promql_expr_test)
      .flatMap((check) => check.exp_samples);
    expect(new Set(samples.map(({ labels }) => /alertname="(\w+)"/.exec(labels)[1]))).toEqual(new Set(names));
  });

  test('each link to a runbook entry with a cause and a remedy', () => {
    const entries = readText('docs/runbook.md').split(/^### /m).slice(1);
    expect(entries.map((entry) => entry.split('\n')[0])).toEqual(names);
    for (const [index, { alert, labels, annotations }] of alerts.entries()) {
      expect(annotations.runbook_url).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
      expect(entries[index]).toMatch(new RegExp(`_${labels.severity}_.+\\*\\*Cause.+\\*\\*Remedy`, 'is'));
    }
  });

  test.each([
    ['CCTP', WAIT_CODES, ['below_minimum', 'not_allowed', 'forwarding']],
    ['interop', INTEROP_WAITS, ['sponsorship', 'authorization', 'order', 'retry']],
  ])('watch every %s wait but those that are by design', (lane, codes, unwatched) => {
    const own = alerts.filter(({ expr }) => expr.includes('xrelay_interop_') === (lane === 'interop'));
    const watched = own.flatMap(({ expr }) => [...expr.matchAll(/reason=~?"(.+?)"/g)]);
    const reasons = watched.flatMap(([, list]) => list.split('|'));
    expect(Object.keys(codes).filter((code) => !reasons.includes(code))).toEqual(unwatched);
  });
});

describe('the dashboard', () => {
  promtool.test('has only valid PromQL', async () => {
    const rules = queries.map(({ expr }, index) => ({
      record: `query_${index}`,
      expr: expr.replace(/\$__\w+/g, '5m'),
    }));
    const path = join(await tempFolder(), 'queries.yml');
    await writeFile(path, stringify({ groups: [{ name: 'dashboard', rules }] }));
    await promtool.run(['check', 'rules', path]);
  });

  test('has distinct panels that fit the grid, on the chosen data source', () => {
    expect(new Set(panels.map(({ id }) => id)).size).toBe(panels.length);
    const cells = dashboard.panels.flatMap(({ gridPos: { x, y, w, h } }) => {
      expect(x + w).toBeLessThanOrEqual(24);
      return Array.from({ length: w * h }, (_, cell) => `${x + (cell % w)},${y + Math.floor(cell / w)}`);
    });
    expect(new Set(cells).size).toBe(cells.length);
    for (const { datasource } of panels.filter(({ type }) => type !== 'row')) {
      expect(datasource.uid).toBe('${datasource}');
    }
  });
});
