import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { SECRETS, variables } from '../../src/infrastructure/config/variables.js';

export const CHART = 'deploy/helm/xrelay';
export const ALERTS_FILE = `${CHART}/alerts.yml`;

export const readText = (path: string) => readFileSync(path, 'utf8');
export const readYaml = (path: string) => parse(readText(path), { maxAliasCount: -1 });

export const alerts = readYaml(ALERTS_FILE).groups.flatMap(({ rules }) => rules);
export const dashboard = JSON.parse(readText('deploy/grafana/xrelay.json'));
/** A collapsed row holds its panels itself. */
export const panels = dashboard.panels.flatMap((panel) => [panel, ...(panel.panels ?? [])]);

/** Every PromQL expression, with the text that is filled in from its labels. */
export const queries = [
  ...alerts.map(({ alert, expr, annotations }) => ({ owner: alert, expr, caption: annotations.summary })),
  ...panels.flatMap(({ title, targets = [] }) =>
    targets.map(({ expr, legendFormat = '' }) => ({ owner: title, expr, caption: legendFormat })),
  ),
];

const KNOWN = [...variables.keyof().options, ...SECRETS.map((name) => `${name}_FILE`), 'OTEL_EXPORTER_OTLP_ENDPOINT'];

export const unknownVariables = (names: string[]) => names.filter((name) => !KNOWN.includes(name));
