/** Runs `work` in one database transaction. Never call a node, Iris or a signer inside it. */
export interface UnitOfWork<Ports> {
  run<Result>(work: (ports: Ports) => Promise<Result>): Promise<Result>;
}
