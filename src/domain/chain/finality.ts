/** The node's `finalized` tag, or a number of blocks below the head. */
export type Finality = 'finalized' | number;
