import { takeEvents } from "../shared/doors/events.ts";
import { defineDeployedHandler } from "../shared/runtime/handler.ts";

export const handler = defineDeployedHandler((event, installation) => takeEvents(installation, event));
