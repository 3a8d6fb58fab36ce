/** A client is a backend with a key. Its post admits a burn on its routes, and its budget pays for the relay. */
export interface Client {
  name: string;
  /** The names of the client's routes, or null for all. */
  routes: string[] | null;
}

/** A claim links a job to a client that posted it. The reference is the client's own id for the job. */
export interface Claim {
  client: string;
  reference: string | null;
}

export const MAX_REFERENCE_CHARACTERS = 128;

/** Says why text cannot be a reference, or gives null if it can. PostgreSQL cannot store a NUL or half a character. */
export function referenceFault(text: string): string | null {
  const characters = Array.from(text).length;
  if (characters > MAX_REFERENCE_CHARACTERS) return `it has ${characters} characters`;
  return text.includes('\0') || /\p{Cs}/u.test(text) ? 'it holds a NUL or an unpaired surrogate' : null;
}

/** Gives the clients of these names that are still configured, in the order in which they posted. */
export const clientsNamed = (names: string[], clients: Client[]): Client[] =>
  names.flatMap((name) => clients.find((client) => client.name === name) ?? []);

/** Adds a claim, or the reference that an earlier one lacked. Gives the same list if the claim says nothing new. */
export function withClaim(claims: Claim[], claim: Claim): Claim[] | 'conflict' {
  const earlier = claims.find(({ client }) => client === claim.client);
  if (!earlier) return [...claims, claim];
  if (claim.reference === null || claim.reference === earlier.reference) return claims;
  return earlier.reference === null ? claims.map((known) => (known === earlier ? claim : known)) : 'conflict';
}

/** A client sees only its own reference. The operator, whose name is null, sees the first that anyone gave. */
export function referenceFor(claims: Claim[], viewer: string | null): string | null {
  return claims.find(({ client, reference }) => reference !== null && client === (viewer ?? client))?.reference ?? null;
}
