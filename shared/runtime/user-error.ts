import type { Finding } from "../fields/report.ts";

/** Why a run or a request did not succeed, as users see it. */
export interface Failure {
  code: string;
  message: string;
  /** What to do next. */
  remedy?: string;
  target?: string;
  request_id?: string;
  task_id?: string;
  /** Each problem, when there are several or they have a place in the spec. */
  details?: Finding[];
}

/** A problem that the user can mend. Trying again as it is will not help. */
export class UserError extends Error {
  override readonly name: string = "UserError";
  readonly failure: Failure;

  constructor(code: string, message: string, remedy?: string, details?: Finding[]) {
    super(message);
    this.failure = { code, message, remedy, details };
  }
}

export const describeFindings = (findings: Finding[]): string =>
  findings
    .slice(0, 10)
    .map(({ path, message }) => (path ? `${path}: ${message}` : message))
    .join("; ");
