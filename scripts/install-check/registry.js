import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';

/**
 * A registry on loopback that holds one tarball. npm obeys a package's shrinkwrap only when a registry announces it, as
 * the public one does. This one serves a scope of its own, so the dependencies still come from the usual registry.
 */
export async function startRegistry(tarballPath, manifest) {
  const tarball = await readFile(tarballPath);
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const [name, { version }] = [`@packed/${manifest.name}`, manifest];
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const release = { ...manifest, name, _hasShrinkwrap: true, dist: { tarball: `${url}/package.tgz`, integrity } };
  const listing = JSON.stringify({ name, 'dist-tags': { latest: version }, versions: { [version]: release } });
  server.on('request', (request, response) => {
    response.setHeader('cache-control', 'no-store').end(request.url.endsWith('.tgz') ? tarball : listing);
  });
  return {
    installArgs: [`--@packed:registry=${url}`, `${manifest.name}@npm:${name}@${version}`],
    stop: () => server.close().closeAllConnections(),
  };
}
