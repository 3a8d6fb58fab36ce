import { execFileSync } from 'node:child_process';
import { chmod, chown } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder } from './database.js';

/** The paths of a private CA's certificate, and of a certificate and key for localhost that PostgreSQL can read. */
export async function privateCertificates() {
  const folder = await tempFolder();
  await chmod(folder, 0o755);
  const issue = (name, ...more) => {
    const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.pem`;
    execFileSync('openssl', [...options.split(' '), '-subj', `/CN=${name}`, ...more], { cwd: folder, stdio: 'pipe' });
  };
  issue('ca');
  issue('localhost', '-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1');
  const [ca, cert, key] = ['ca.pem', 'localhost.pem', 'localhost.key'].map((name) => join(folder, name));
  if (process.getuid() === 0) await chown(key, 65534, 65534);
  return { ca, cert, key };
}
