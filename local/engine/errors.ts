/** An error inside an execution or of the engine's API, under the name that a flow or a caller would see. */
export class FlowError extends Error {
  override readonly name: string = "FlowError";
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}
