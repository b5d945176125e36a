import type { Api } from "./api.ts";
import { rpcApis } from "./apis.ts";

/** CloudFlow's own SDK signs in the older way, and reads with GET. */
function flowApi(action: string, method: Api["method"]): Api {
  const api = rpcApis("fnf", "2019-03-15", action)[action] as Api;
  return { ...api, method, host: "{}.fnf.aliyuncs.com", signature: "v2" };
}

function functionApi(action: string, path: string): Api {
  const version = "2023-03-30";
  const route = { method: "GET", path: `/${version}/functions/{}${path}` } as const;
  return { product: "fc", version, action, style: "ROA", ...route, reply: "json", host: "fcv3.{}.aliyuncs.com" };
}

/** The services that hold an installation, as opposed to those that hold its clusters. */
export const FNF = {
  StartExecution: flowApi("StartExecution", "POST"),
  DescribeExecution: flowApi("DescribeExecution", "GET"),
  GetExecutionHistory: flowApi("GetExecutionHistory", "GET"),
  DescribeFlow: flowApi("DescribeFlow", "GET"),
};
export const FC = {
  GetFunction: functionApi("GetFunction", ""),
  ListTriggers: functionApi("ListTriggers", "/triggers"),
};
export const RAM = { GetRole: { ...rpcApis("ram", "2015-05-01", "GetRole").GetRole, host: "ram.aliyuncs.com" } };
export const STS = rpcApis("sts", "2015-04-01", "GetCallerIdentity");
export const KEYS = rpcApis("kms", "2016-01-20", "GenerateDataKey");
