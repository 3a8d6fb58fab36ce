import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { parseConfigFile } from '../../src/infrastructure/config/read-config-file.js';
import { SECRETS } from '../../src/infrastructure/config/variables.js';
import { PROBES } from '../../src/interfaces/http/access.js';
import { tempFolder } from '../support/database.js';
import { alerts, CHART, readText, readYaml, unknownVariables } from './assets.js';
import { tool } from './tools.js';

const { test, run } = tool('helm');

const REQUIRED = { image: { repository: 'example/xrelay' }, existingSecret: 'keys' };
const EVERYTHING = {
  image: { repository: 'example/xrelay', tag: '7', pullSecrets: ['pull'] },
  env: { MIN_AMOUNT: '10000000', IS_TESTNET: 'true' },
  replicas: 5,
  service: { type: 'LoadBalancer', port: 8080, annotations: { lb: 'internal' } },
  opsPort: 9000,
  preStopSeconds: 20,
  podDisruptionBudget: { maxUnavailable: '40%' },
  migrationJob: { enabled: true },
  serviceMonitor: { enabled: true, interval: '1m', labels: { release: 'monitoring' } },
  prometheusRule: { enabled: true, labels: { release: 'monitoring' }, runbookUrl: 'https://example.com/runbook' },
  serviceAccountName: 'kms',
  extraVolumes: [{ name: 'keystore', secret: { secretName: 'keystore' } }],
  extraVolumeMounts: [{ name: 'keystore', mountPath: '/keys' }],
  podAnnotations: { team: 'bridge' },
  nodeSelector: { pool: 'relayers' },
  tolerations: [{ key: 'dedicated', operator: 'Exists' }],
  affinity: { podAntiAffinity: {} },
};

async function valuesFile(values) {
  const path = join(await tempFolder(), 'values.yaml');
  await writeFile(path, stringify({ ...REQUIRED, ...values }));
  return path;
}

/** The rendered objects, by `Kind/name`. */
const render = async (values = {}, release = 'xrelay') =>
  objectsOf([release, CHART, '--values', await valuesFile(values)]);

/** Renders a parent chart that has this one as each of `dependencies`. */
async function renderParent(dependencies, values, release = 'platform') {
  const parent = await tempFolder();
  const { name, version } = readYaml(`${CHART}/Chart.yaml`);
  const chart = { apiVersion: 'v2', name: 'parent', version: '1.0.0' };
  await cp(CHART, join(parent, 'charts', name), { recursive: true });
  await writeFile(
    join(parent, 'Chart.yaml'),
    stringify({ ...chart, dependencies: dependencies.map((more) => ({ name, version, ...more })) }),
  );
  await writeFile(join(parent, 'values.yaml'), stringify(values, { aliasDuplicateObjects: false }));
  return objectsOf([release, parent]);
}

async function objectsOf(args) {
  const text = await run(['template', ...args, '--namespace=bridge']);
  const documents = parseAllDocuments(text);
  expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
  const objects = documents.map((document) => document.toJS());
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

const podOf = (workload) => workload.spec.template.spec;
const envOf = (workload) => Object.fromEntries(podOf(workload).containers[0].env.map((v) => [v.name, v.value]));
const selects = (selector, { metadata }) => Object.entries(selector).every(([k, v]) => metadata.labels[k] === v);

test('the chart passes a strict lint, with the least values and with all', async () => {
  for (const values of [{}, EVERYTHING]) await run(['lint', '--strict', CHART, '--values', await valuesFile(values)]);
});

test('by default it runs two probed replicas that roll without a gap, and makes no Secret', async () => {
  const objects = await render();
  expect(Object.keys(objects).sort()).toEqual([
    'Deployment/xrelay',
    'PodDisruptionBudget/xrelay',
    'Service/xrelay',
    'Service/xrelay-ops',
  ]);
  const deployment = objects['Deployment/xrelay'];
  expect(deployment.spec).toMatchObject({ replicas: 2, strategy: { rollingUpdate: { maxUnavailable: 0 } } });
  expect(objects['PodDisruptionBudget/xrelay'].spec.maxUnavailable).toBe(1);
  const [live, ready] = PROBES;
  expect(podOf(deployment).containers).toMatchObject([
    {
      image: `example/xrelay:${JSON.parse(readText('package.json')).version}`,
      envFrom: [{ secretRef: { name: 'keys' } }],
      startupProbe: { httpGet: { path: live, port: 'http' } },
      livenessProbe: { httpGet: { path: live, port: 'http' } },
      readinessProbe: { httpGet: { path: ready, port: 'http' } },
    },
  ]);
  expect(unknownVariables(Object.keys(envOf(deployment)))).toEqual([]);
});

test('every pod is unprivileged and read-only, and takes the scheduling values and volumes', async () => {
  const objects = await render(EVERYTHING);
  for (const workload of [objects['Deployment/xrelay'], objects['Job/xrelay-migrate']]) {
    expect(workload.spec.template.metadata.annotations).toEqual(EVERYTHING.podAnnotations);
    expect(podOf(workload)).toMatchObject({
      securityContext: { runAsNonRoot: true, runAsUser: Number(/^USER (\d+)/m.exec(readText('Dockerfile'))[1]) },
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      serviceAccountName: 'kms',
      imagePullSecrets: [{ name: 'pull' }],
      nodeSelector: EVERYTHING.nodeSelector,
      tolerations: EVERYTHING.tolerations,
      affinity: EVERYTHING.affinity,
      volumes: EVERYTHING.extraVolumes,
      containers: [
        {
          image: 'example/xrelay:7',
          volumeMounts: EVERYTHING.extraVolumeMounts,
          securityContext: {
            readOnlyRootFilesystem: true,
            allowPrivilegeEscalation: false,
            capabilities: { drop: ['ALL'] },
          },
        },
      ],
    });
    expect(envOf(workload)).toEqual({ ...EVERYTHING.env, API_HOST: '0.0.0.0', API_PORT: '3000', OPS_PORT: '9000' });
  }
});

test('a public Service never exposes the operations port, and no selector takes the migration', async () => {
  const objects = await render(EVERYTHING);
  const [deployment, job] = [objects['Deployment/xrelay'], objects['Job/xrelay-migrate']];
  const [api, ops] = [objects['Service/xrelay'], objects['Service/xrelay-ops']];
  const budget = objects['PodDisruptionBudget/xrelay'];
  expect(api.spec).toMatchObject({ type: 'LoadBalancer', ports: [{ port: 8080, targetPort: 'http' }] });
  expect(ops.spec).toMatchObject({ type: 'ClusterIP', ports: [{ name: 'ops', port: 9000, targetPort: 'ops' }] });
  expect(podOf(deployment).containers[0].ports).toEqual([
    { name: 'http', containerPort: 3000 },
    { name: 'ops', containerPort: 9000 },
  ]);
  for (const { spec } of [api, ops, budget, deployment]) {
    const selector = spec.selector.matchLabels ?? spec.selector;
    expect([deployment, job].map((workload) => selects(selector, workload.spec.template))).toEqual([true, false]);
  }
  expect([deployment.spec.replicas, budget.spec.maxUnavailable]).toEqual([5, '40%']);
  expect(podOf(deployment).terminationGracePeriodSeconds).toBeGreaterThan(EVERYTHING.preStopSeconds + 10);
  expect(podOf(job).containers[0].args).toEqual(['migrate']);
});

test("the monitor scrapes each pod once, and the alerts see only this release's pods", async () => {
  const objects = await render(EVERYTHING, 'main');
  const [monitor, rule] = [objects['ServiceMonitor/main-xrelay'], objects['PrometheusRule/main-xrelay']];
  const scraped = Object.keys(objects).filter((name) => selects(monitor.spec.selector.matchLabels, objects[name]));
  expect(scraped).toEqual(['Service/main-xrelay-ops']);
  expect(monitor.spec.endpoints).toEqual([{ port: 'ops', path: '/metrics', interval: '1m', honorLabels: true }]);
  for (const { metadata } of [monitor, rule]) expect(metadata.labels.release).toBe('monitoring');
  expect(rule.spec.groups.flatMap(({ rules }) => rules)).toEqual(
    alerts.map((alert) => ({
      ...alert,
      expr: alert.expr.replaceAll('job="xrelay"', 'job="main-xrelay-ops", namespace="bridge"'),
      labels: { ...alert.labels, namespace: 'bridge' },
      annotations: { ...alert.annotations, runbook_url: `https://example.com/runbook#${alert.alert.toLowerCase()}` },
    })),
  );
});

test('a config reaches the replicas as a file, and rolls them when it changes', async () => {
  const hyperlane = { domain: 3461164656, mailbox: `0x${'0'.repeat(39)}1` };
  const config = {
    chains: { big: { chainId: 2970285607590380, rpc: '${BIG_RPC}', startBlock: 10_000_000, hyperlane } },
  };
  // Each reading has a `locate` function of its own, which no other would equal.
  const read = (text) => ({
    ...parseConfigFile(text, 'xrelay.yaml', { BIG_RPC: 'https://rpc.example' }),
    locate: null,
  });
  const checksums = new Set();
  for (const given of [config, `# As text\n${stringify(config)}`]) {
    const objects = await render({ ...EVERYTHING, config: given });
    const [deployment, { data }] = [objects['Deployment/xrelay'], objects['ConfigMap/xrelay']];
    expect(read(data['xrelay.yaml'])).toEqual(read(stringify(config)));
    const { volumes, containers } = podOf(deployment);
    const { name, mountPath } = containers[0].volumeMounts[1];
    expect(volumes).toEqual([...EVERYTHING.extraVolumes, { name, configMap: { name: 'xrelay' } }]);
    expect(envOf(deployment).CONFIG_FILE).toBe(`${mountPath}/xrelay.yaml`);
    expect(podOf(objects['Job/xrelay-migrate']).volumes).toEqual(EVERYTHING.extraVolumes);
    checksums.add(deployment.spec.template.metadata.annotations['checksum/config']);
  }
  expect(checksums.size).toBe(2);
});

test("a client's keys reach the service from the Secret", async () => {
  const clients = {
    shop: { keys: '${SHOP_KEYS}', webhook: { url: 'https://shop.example', secret: '${SHOP_SECRET}' } },
  };
  const objects = await render({ config: { clients } });
  expect(podOf(objects['Deployment/xrelay']).containers[0].envFrom).toEqual([{ secretRef: { name: 'keys' } }]);
  const keys = ['the-old-key-of-the-shop', 'the-new-key-of-the-shop'];
  const secret = { SHOP_KEYS: keys.join(), SHOP_SECRET: `whsec_${'A'.repeat(32)}` };
  const text = objects['ConfigMap/xrelay'].data['xrelay.yaml'];
  expect(parseConfigFile(text, 'xrelay.yaml', secret).clients.shop.keys).toEqual(keys);
});

test('the disruption budget can be left out', async () => {
  expect(await render({ podDisruptionBudget: { enabled: false } })).not.toHaveProperty('PodDisruptionBudget/xrelay');
});

test('the longest release name gives valid names', async () => {
  const objects = Object.values(await render(EVERYTHING, 'r'.repeat(53)));
  expect(objects).toHaveLength(7);
  for (const { metadata } of objects) expect(metadata.name).toMatch(/^[a-z][a-z0-9-]{0,61}[a-z0-9]$/);
});

test("as a dependency it follows its parent's condition or tags, and accepts its globals", async () => {
  const dependency = { condition: 'xrelay.enabled', tags: ['bridges'] };
  const global = { imageRegistry: 'example', labels: { team: 'bridge' } };
  const enabled = await renderParent([dependency], { global, xrelay: { ...REQUIRED, enabled: true } });
  expect(enabled).toEqual(await render({}, 'platform'));
  expect(await renderParent([dependency], { xrelay: { enabled: false } })).toEqual({});
  expect(await renderParent([dependency], { tags: { bridges: false } })).toEqual({});
});

test.for(['xrelay', 'r'.repeat(53)])('two aliases in the release %s share no name and no pod', async (release) => {
  const aliases = ['xrelay-main', 'Test_Net'];
  const values = { ...REQUIRED, ...EVERYTHING, enabled: true, config: 'chains: {}' };
  const objects = Object.values(
    await renderParent(
      aliases.map((alias) => ({ alias, condition: `${alias}.enabled` })),
      Object.fromEntries(aliases.map((alias) => [alias, values])),
      release,
    ),
  );
  expect(objects).toHaveLength(16);
  for (const { metadata } of objects) expect(metadata.name).toMatch(/^[a-z][a-z0-9-]{0,61}[a-z0-9]$/);
  const pods = objects.filter(({ kind }) => kind === 'Deployment').map(({ spec }) => spec.template);
  for (const { spec } of objects.filter(({ kind }) => /^(Service|Deployment|PodDisruptionBudget)$/.test(kind)))
    expect(pods.filter((pod) => selects(spec.selector.matchLabels ?? spec.selector, pod))).toHaveLength(1);
});

test('the schema names every value', () => {
  const { properties } = JSON.parse(readText(`${CHART}/values.schema.json`));
  expect(Object.keys(properties)).toEqual([...Object.keys(readYaml(`${CHART}/values.yaml`)), 'enabled', 'global']);
});

test.each([
  ['no image', { image: {} }, /repository/],
  ['no Secret', { existingSecret: '' }, /existingSecret/],
  ['a misspelt value', { replicaCount: 3 }, /replicaCount/],
  ['to be disabled where no condition would obey it', { enabled: false }, /condition: xrelay.enabled/],
  ['negative replicas', { replicas: -1 }, /replicas/],
  ['an unquoted number', { env: { MIN_AMOUNT: 10_000_000 } }, /MIN_AMOUNT/],
  ["the API's port for operations", { opsPort: 3000 }, /opsPort/],
  ['a budget that is no percentage', { podDisruptionBudget: { maxUnavailable: 'half' } }, /maxUnavailable/],
  ['a password in config', { config: { interop: { keystorePassword: 'open sesame' } } }, /keystore password/],
  ['a key in config', { config: { interop: { relayKeys: [`0x${'ab'.repeat(32)}`] } } }, /holds a private key/],
  ["a client's key in config", { config: { clients: { shop: { keys: ['${OLD}', 'a-key'] } } } }, /of client shop/],
  [
    "a client's webhook secret in config",
    { config: 'clients: { shop: { webhook: { secret: a } } }' },
    /of client shop/,
  ],
  ['two config files', { config: 'chains: {}', env: { CONFIG_FILE: '/x' } }, /env.CONFIG_FILE is set by the chart/],
  ['a port in env', { env: { API_PORT: '80' } }, /env.API_PORT is set by the chart/],
  ...SECRETS.map((name) => [`${name} in env`, { env: { [name]: 'x' } }, `env.${name} is a secret`]),
])('it refuses %s', async (_what, values, reason) => {
  await expect(render(values)).rejects.toThrow(reason);
});
