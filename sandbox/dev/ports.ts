import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

const USES = {
  port: { flag: '--port', user: 'the API' },
  sourcePort: { flag: '--source-port', user: 'the source chain' },
  ethereumPort: { flag: '--ethereum-port', user: 'Ethereum' },
  arbitrumPort: { flag: '--arbitrum-port', user: 'Arbitrum' },
  irisPort: { flag: '--iris-port', user: 'Iris' },
  controlPort: { flag: '--control-port', user: 'the switches' },
};

export type Ports = Record<keyof typeof USES, number>;

/** Tries them all at once before anything starts, so that a taken or repeated one is named with its flag. */
export async function checkPorts(ports: Ports): Promise<void> {
  const held: Server[] = [];
  const problems: string[] = [];
  for (const [name, { flag, user }] of Object.entries(USES)) {
    const port = ports[name as keyof Ports];
    try {
      const server = createServer((socket) => socket.destroy());
      await listen(server, port);
      held.push(server);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const state = code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${String(code)})`;
      problems.push(`Port ${port}, for ${user}, ${state}. Choose another with ${flag}.`);
    }
  }
  await Promise.all(held.map((server) => once(server.close(), 'close')));
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

/** On loopback. Resolves to the port that it got. */
export async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
