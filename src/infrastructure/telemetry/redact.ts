import { unescape } from 'node:querystring';

/** Longer than a hash or an address: a signed transaction, which any reader could broadcast. */
const LONG_HEX = /(0x)?[0-9a-f]{160,}/gi;
/** Shorter parts of a URL are words such as `v2`, and no key. */
const MIN_SECRET_LENGTH = 8;
/** Providers put the network in the URL, and our own log lines name it too. */
const NETWORK_NAME = /^ethereum$/i;

/** A URL, and each part of it that could be a key when a server quotes it alone. */
export function secretsInUrl(text: string): string[] {
  const url = new URL(text);
  const route = [...url.pathname.split('/'), ...url.searchParams.values()].filter((part) => !NETWORK_NAME.test(part));
  const parts = [url.username, url.password, ...route];
  return [text, url.href, ...parts, ...parts.map(unescape)];
}

export function redactor(secrets: string[]): (text: string) => string {
  const patterns = [...new Set(secrets)]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length)
    .map((secret) => secret.replace(/[^\w]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`));
  const pattern = new RegExp([LONG_HEX.source, ...patterns].join('|'), 'gi');
  return (text) => text.replace(pattern, '[redacted]');
}
