// One request to each route, by title. The first argument of each is the deployment.
import { ACCOUNTS } from '#dist/sandbox/addresses.js';
import { randomHash } from '#dist/sandbox/messages.js';
import { CLIENT_KEY } from '../all-lanes.js';

const POST = { method: 'POST' };
/** The state does not allow it, which takes the same locks and reads to find out. */
const REFUSED = { ...POST, expected: [409] };

export function requestsTo({ lanes, finished, known }) {
  const fresh = { sourceDomain: 6, txHash: randomHash() };
  const wallet = lanes.world.relayer.address;
  const plain = [
    '/health',
    '/health/live',
    '/health/ready',
    '/metrics',
    '/openapi.json',
    '/docs',
    '/console',
    '/quote?sourceDomain=6&amount=1000000&remoteDomain=10001',
    '/chains',
    '/reorgs',
    '/interop/messages',
    '/admin/overview',
    '/admin/wallets',
    '/routes',
    '/admin/actions',
    '/admin/webhooks/failures',
    '/admin/interop/overview',
    '/admin/jobs',
    ...['confirmed', 'failed', 'attested', 'submitted'].map((status) => `/admin/jobs?status=${status}`),
    '/admin/jobs?waitingFor=below_minimum',
  ];
  const busy = `sender=${known.busySender}`;
  const filters = {
    'no filter': '',
    'half way down': `cursor=${finished / 2}`,
    'a reference': 'reference=order-1001',
    'a rare sender': `sender=${known.sender}`,
    'a busy sender': busy,
    'a busy recipient': `recipient=${known.router}`,
    'a busy sender and an unknown recipient': `${busy}&recipient=${ACCOUNTS.outsider}`,
    "a busy sender's failed jobs": `${busy}&status=failed`,
    ...Object.fromEntries(
      ['confirmed', 'failed', 'attested', 'submitted'].map((status) => [status, `status=${status}`]),
    ),
  };
  return {
    ...Object.fromEntries(
      Object.entries(filters).map(([title, query]) => [
        `GET /relays, ${title}`,
        [`/relays?${query}`, { token: CLIENT_KEY }],
      ]),
    ),
    'POST /relay, new': ['/relay', { body: fresh }],
    'POST /relay, known': ['/relay', { body: { sourceDomain: 6, txHash: known.burn } }],
    'GET /relay/:txHash': [`/relay/${known.burn}`],
    'GET /relay/:txHash/transfers': [`/relay/${known.burn}/transfers`],
    'GET /relay/:txHash/events': [`/relay/${known.burn}/events`],
    ...Object.fromEntries(plain.map((path) => [`GET ${path}`, [path]])),
    'GET /admin/jobs, half way down': [`/admin/jobs?cursor=${finished / 2}`],
    'GET /admin/jobs?q=, a hash': [`/admin/jobs?q=${known.relay}`],
    'GET /admin/jobs?q=, a nonce': ['/admin/jobs?q=7'],
    'GET /admin/jobs?q=, a sender of 0.1%': [`/admin/jobs?q=${known.sender}`],
    'GET /admin/jobs?q=, a sender of half': [`/admin/jobs?q=${known.busySender}`],
    'GET /admin/jobs?q=, a reference': ['/admin/jobs?q=order-1001'],
    'GET /admin/jobs?q=, its failed jobs': [`/admin/jobs?q=${known.busySender}&status=failed`],
    'GET /admin/jobs?q=, its submitted jobs': [`/admin/jobs?q=${known.busySender}&status=submitted`],
    'GET /admin/jobs/:txHash': [`/admin/jobs/${known.burn}`],
    'POST /admin/jobs/:txHash/cancel': [`/admin/jobs/${fresh.txHash}/cancel`, POST],
    'POST /admin/jobs/:txHash/retry': [`/admin/jobs/${known.burn}/retry`, REFUSED],
    'POST /admin/jobs/:txHash/release': [`/admin/jobs/${known.burn}/release`, REFUSED],
    'POST /admin/pause': ['/admin/pause', POST],
    'POST /admin/resume': ['/admin/resume', POST],
    'POST /admin/wallets/:address/drain': [`/admin/wallets/${wallet}/drain`, POST],
    'POST /admin/wallets/:address/resume': [`/admin/wallets/${wallet}/resume`, POST],
    'PUT /admin/fee-cap': ['/admin/fee-cap', { method: 'PUT', body: { maxFeePerGasGwei: '200' } }],
    'POST /v1/graphql': ['/v1/graphql', { body: { query: '{ message_view(limit: 5) { msg_id } }' } }],
    'GET /hyperlane/messages/:id': [`/hyperlane/messages/${known.dispatched}`],
    'GET /interop/messages/:hash': [`/interop/messages/${known.sent}`],
    'GET /interop/messages/:hash/gas-tanks': [`/interop/messages/${known.sent}/gas-tanks`],
    'GET /interop/gas-tanks/:chainId/:provider': [`/interop/gas-tanks/901/${ACCOUNTS.user}`],
    'POST /admin/interop/messages/:hash/retry': [`/admin/interop/messages/${known.sent}/retry`, REFUSED],
  };
}
