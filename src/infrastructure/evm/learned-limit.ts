const FIRST_PATIENCE = 4;

/**
 * Learns how much a provider takes at once: a refusal halves the limit, and a run of successes doubles it. Each refused
 * doubling makes the next one wait longer, because a refusal can fail a whole read, and long reads must still finish.
 */
export class LearnedLimit {
  value: number;
  private streak = 0;
  private patience = FIRST_PATIENCE;
  private onTrial = false;

  constructor(private readonly max: number) {
    this.value = max;
  }

  taken(size: number): void {
    if (size < this.value || ++this.streak < this.patience) return;
    if (this.onTrial) this.patience = FIRST_PATIENCE;
    this.onTrial = this.value < this.max;
    this.value = Math.min(this.value * 2, this.max);
    this.streak = 0;
  }

  refused(size: number): void {
    if (this.onTrial) this.patience *= 2;
    this.onTrial = false;
    // The refusal of a larger request that was already under way must not raise the limit.
    this.value = Math.min(this.value, Math.ceil(size / 2));
    this.streak = 0;
  }
}
