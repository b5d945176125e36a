import { Records } from "./records.ts";

/** In a deployed installation: the ids of the runs that housekeeping has yet to see ended. */
export const watchedRuns = new Records<string>("watched");
