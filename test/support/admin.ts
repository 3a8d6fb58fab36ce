export const ADMIN_TOKEN = 'a-token-that-only-tests-know';

/** The `/admin` routes of a service that was started with ADMIN_TOKEN. */
export function adminOf(api, token = ADMIN_TOKEN) {
  const send = (method) => (path, body?) =>
    api.request(`/admin/${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  const get = send('GET');
  return { get, post: send('POST'), put: send('PUT'), read: async (path) => (await get(path)).body };
}

/** Samples by their name and labels, as they are written. */
export async function scrape(url) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n').filter((line) => /^\w/.test(line));
  return Object.fromEntries(lines.map((line) => [line.replace(/ \S+$/, ''), Number(line.split(' ').at(-1))]));
}
