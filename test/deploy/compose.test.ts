import { existsSync } from 'node:fs';
import { copyFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { expect } from 'vitest';
import { tempFolder } from '../support/database.js';
import { ALERTS_FILE, readText, readYaml, unknownVariables } from './assets.js';
import { tool } from './tools.js';

const { test, run } = tool('docker-compose');

/** The services, as Compose resolves them beside .env.example and some more lines. Mounts are relative again. */
async function services(lines: string[] = [], flags: string[] = []) {
  const folder = await realpath(await tempFolder());
  await copyFile('docker-compose.yml', join(folder, 'docker-compose.yml'));
  await writeFile(join(folder, '.env'), [readText('.env.example'), ...lines].join('\n'));
  const config = JSON.parse(await run([...flags, 'config', '--format=json'], folder));
  for (const service of Object.values(config.services)) {
    const binds = (service.volumes ?? []).filter(({ type }) => type === 'bind');
    service.files = Object.fromEntries(binds.map(({ source, target }) => [target, relative(folder, source)]));
  }
  return config.services;
}

const published = (all) =>
  Object.entries(all).flatMap(([name, { ports = [] }]) =>
    ports.map((port) => `${port.host_ip}:${port.published} ${name}:${port.target}`),
  );

test('by default it runs the service and PostgreSQL, with tracing off', async () => {
  const all = await services();
  expect(Object.keys(all)).toEqual(['postgres', 'xrelay']);
  expect(all.xrelay).toMatchObject({ read_only: true, environment: { OTEL_EXPORTER_OTLP_ENDPOINT: '' } });
  expect(unknownVariables(Object.keys(all.xrelay.environment))).toEqual([]);
});

test('CONFIG_FILE in .env is mounted where the service looks', async () => {
  const mounted = ({ xrelay }) => xrelay.files[xrelay.environment.CONFIG_FILE];
  expect(readYaml(mounted(await services()))).toEqual({ chains: {} });
  expect(mounted(await services(['CONFIG_FILE=./mine.yaml']))).toBe('mine.yaml');
});

test('every variable of .env.example is read by the service or by Compose', () => {
  const names = [...readText('.env.example').matchAll(/^(?:# )?([A-Z_]+)=/gm)].map(([, name]) => name);
  const compose = readText('docker-compose.yml');
  expect(unknownVariables(names).filter((name) => !compose.includes(`\${${name}:`))).toEqual([]);
});

test('the ports in .env move those of the host, and only the API is public', async () => {
  const all = await services(['API_PORT=8080', 'OPS_PORT=8081'], ['--profile=observability']);
  expect(all.xrelay.environment).toMatchObject({ API_PORT: '3000', OPS_PORT: '9464' });
  expect(published(all)).toEqual([
    '127.0.0.1:3001 grafana:3000',
    '127.0.0.1:9090 prometheus:9090',
    '0.0.0.0:8080 xrelay:3000',
    '127.0.0.1:8081 xrelay:9464',
  ]);
});

test('the profile wires traces and metrics through to Grafana', async () => {
  const all = await services(['COMPOSE_PROFILES=observability']);
  const files = Object.values(all).flatMap((service) => Object.values(service.files));
  expect(files.filter((file) => !existsSync(file))).toEqual([]);
  const mounted = (service, target) => readYaml(all[service].files[target]);
  const portOf = ({ endpoint }) => endpoint.split(':')[1];

  const collector = mounted('collector', '/etc/otelcol/config.yaml');
  const tempo = mounted('tempo', '/etc/tempo.yml');
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OPS_PORT } = all.xrelay.environment;
  expect(OTEL_EXPORTER_OTLP_ENDPOINT).toBe(`http://collector:${portOf(collector.receivers.otlp.protocols.http)}`);
  expect(collector.exporters.otlp.endpoint).toBe(`tempo:${portOf(tempo.distributor.receivers.otlp.protocols.grpc)}`);

  const prometheus = mounted('prometheus', '/etc/prometheus/prometheus.yml');
  expect(prometheus.scrape_configs).toEqual([
    { job_name: 'xrelay', static_configs: [{ targets: [`xrelay:${OPS_PORT}`] }] },
  ]);
  expect(prometheus.rule_files.map((name) => all.prometheus.files[`/etc/prometheus/${name}`])).toEqual([ALERTS_FILE]);

  const { datasources } = mounted('grafana', '/etc/grafana/provisioning/datasources/xrelay.yml');
  expect(datasources.map(({ url }) => url)).toEqual([
    'http://prometheus:9090',
    `http://tempo:${tempo.server.http_listen_port}`,
  ]);
  const home = all.grafana.environment.GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH;
  const { providers } = mounted('grafana', '/etc/grafana/provisioning/dashboards/xrelay.yml');
  expect(all.grafana.files[home]).toBe('deploy/grafana/xrelay.json');
  expect(providers[0].options.path).toBe(dirname(home));
});

test("a collector of the operator's own wins over the profile's", async () => {
  const all = await services(['COMPOSE_PROFILES=observability', 'OTEL_EXPORTER_OTLP_ENDPOINT=http://mine:4318']);
  expect(all.xrelay.environment.OTEL_EXPORTER_OTLP_ENDPOINT).toBe('http://mine:4318');
});
