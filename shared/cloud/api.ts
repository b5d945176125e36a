export interface Api {
  product: string;
  version: string;
  action: string;
  style: "ROA" | "RPC";
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** `{}` stands for each of the call's `ids` in turn. */
  path: string;
  /** `none` for a call whose reply has no body. */
  reply: "json" | "none";
  /** With `{}` for the region, where it is not `<product>.<region>.aliyuncs.com`. */
  host?: string;
  /** For a product that is known to take only the older signature. */
  signature?: "v2";
}

export interface CallInput {
  ids?: string[];
  /** A list or object travels as one JSON text. */
  query?: Record<string, unknown>;
  body?: unknown;
}

/** Sends each request once, and fails with a CloudError. Replies are as on the wire. */
export interface Cloud {
  call<Reply>(region: string, api: Api, input?: CallInput): Promise<Reply>;
}
