import { parse } from 'pg-connection-string';

/** pg takes any scheme, but a URL of another kind in DATABASE_URL is a mistake. A path names a socket's folder. */
const FOR_POSTGRES = /^((postg\w+|pg|pgsql|psql)(\+\w+)?:\/\/|socket:|\/)/i;
/** The driver would cut the URL at a `#` in the password, and could take what is left for a host. */
const HASH_IN_PASSWORD = /#.*@/;

/** Reads a URL as the driver does, but opens no certificate file. Returns undefined if the driver would refuse it. */
export function parseDatabaseUrl(url: string): { password: string } | undefined {
  if (!FOR_POSTGRES.test(url) || HASH_IN_PASSWORD.test(url) || /\p{Cc}/u.test(url)) return undefined;
  try {
    return { password: parse(url.replace(/(?<=[?&])ssl\w+=[^&]*/g, '')).password ?? '' };
  } catch {
    return undefined;
  }
}

/**
 * The driver takes these modes as `verify-full`, prints a warning that is not JSON, and means to stop verifying in its
 * next major version. Naming the mode keeps the check and spares the warning.
 */
export function verifyingUrl(url: string): string {
  if (/[?&]uselibpqcompat=true(&|$)/.test(url)) return url;
  return url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=[&#]|$)/g, 'verify-full');
}
