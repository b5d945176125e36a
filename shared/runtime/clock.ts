/** Handlers only ever read it. Waiting is for the flows. */
export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
}
