const FIRST_PATIENCE = 4;

/**
 * How much a provider takes at once, found by trying. A refusal may have been a passing one, so more is tried again,
 * but ever more rarely: a try can fail a whole read, and the longest read must fit between two.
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
    // A larger request that was already under way must not raise it.
    this.value = Math.min(this.value, Math.ceil(size / 2));
    this.streak = 0;
  }
}
