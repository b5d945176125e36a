import type { Tags } from "../fields/collections.ts";
import type { Path, Report } from "../fields/report.ts";

/** `<installation>/<spec name>`. Nothing without it is changed or deleted. */
export const OWNER_TAG = "ackflow.owner";
/** On a pool that was made to replace another: the name that both go by in the spec. */
export const POOL_TAG = "ackflow.pool";

/** Tags that the platform sets and refuses to take from anybody else. */
export const isSystemTag = (key: string): boolean =>
  /^(aliyun|acs:|https?:\/\/|ack\.aliyun\.com$|ack\.playeraccount$)/.test(key);

export function checkTags(tags: Tags | undefined, path: Path, report: Report): void {
  for (const key of Object.keys(tags ?? {})) {
    if (key === OWNER_TAG || key === POOL_TAG) report.error([...path, key], "is set by ackflow itself: remove it");
    else if (isSystemTag(key)) report.error([...path, key], "is reserved by Alibaba Cloud: remove it");
  }
}
