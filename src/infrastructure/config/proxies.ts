import { unescape } from 'node:querystring';
import type { Proxies } from '../http-client.js';
import { ConfigError } from './config-error.js';
import { type Environment, readValue } from './environment.js';

const PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks:'];

/** Reads the variables that other programs read too. As with curl, the name in lower case wins. */
export function readProxies(environment: Environment): Proxies {
  const read = (name: string) =>
    readValue(environment, name.toLowerCase(), false) ?? readValue(environment, name, false) ?? '';
  return {
    httpProxy: proxyUrl('HTTP_PROXY', read('HTTP_PROXY')),
    httpsProxy: proxyUrl('HTTPS_PROXY', read('HTTPS_PROXY')),
    noProxy: read('NO_PROXY'),
  };
}

function proxyUrl(name: string, text: string): string {
  if (text === '') return '';
  const url = text.includes('://') ? text : `http://${text}`;
  if (URL.canParse(url) && PROTOCOLS.includes(new URL(url).protocol) && !/%(?![\da-f]{2})/i.test(url)) return url;
  throw new ConfigError([
    `${name}: expected a URL such as http://proxy:3128, with signs in its password percent-encoded`,
  ]);
}

export function proxySecrets({ httpProxy, httpsProxy }: Proxies): string[] {
  const passwords = [httpProxy, httpsProxy].filter(Boolean).map((url) => new URL(url).password);
  return [...passwords, ...passwords.map((password) => unescape(password))];
}
