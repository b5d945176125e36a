import { LONGEST_PAUSE_SECONDS } from "./next.ts";

/** Seconds until the next poll: sparse while an end is unlikely, dense around the usual time, then thinning out. */
export function pollPause(elapsedSeconds: number, expectedSeconds: number): number {
  const share = elapsedSeconds / expectedSeconds;
  if (share < 0.45)
    return Math.min(Math.max(expectedSeconds * 0.45 - elapsedSeconds, Math.min(expectedSeconds, 5)), 120);
  const usual = share < 0.7 ? 9 : share < 1.4 ? 6 : 9;
  const late = (elapsedSeconds - 3 * expectedSeconds) / 20;
  return Math.min(Math.max(Math.min(usual, 1 + elapsedSeconds / 4), late), LONGEST_PAUSE_SECONDS);
}

/** Seconds before trying again, after `troubledSeconds` of refusals or faults. */
export const retryPause = (troubledSeconds: number): number => Math.round(Math.min(3 + troubledSeconds / 3, 60));

/** How long reads may fail without a break before the run gives up. */
export const TROUBLE_LIMIT_MS = 10 * 60_000;
