/** Keeps replicas from doing the same work. Nothing may rest on it for safety: a frozen holder still believes. */
export interface Leases {
  /** Takes or renews the lease; false while another replica has it. */
  hold(name: string): Promise<boolean>;
  /** As `hold`, but takes it only from a replica that has abandoned it. */
  standIn(name: string): Promise<boolean>;
  /** Gives it up after a failure, which may be this replica's alone. */
  abandon(name: string): Promise<void>;
  /** Makes this replica known in a group, and says where it stands among the live ones. */
  rank(group: string): Promise<{ index: number; of: number }>;
  /** Gives it up. Nobody gets it for the next `handoverMs`. */
  release(name: string, handoverMs: number): Promise<void>;
}
