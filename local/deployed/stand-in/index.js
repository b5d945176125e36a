const { readFileSync } = require("node:fs");
const { join } = require("node:path");

/** The kind of resource, and the one file that its real component would upload. */
function describe({ functionName, code, handler, definition, template }) {
  if (functionName) return { kind: "functions", file: join(code, `${handler.split(".")[0]}.js`) };
  return definition ? { kind: "flows", file: definition } : { kind: "stacks", file: template };
}

async function send(method, { props }) {
  const { kind, file } = describe(props);
  const reply = await fetch(`${process.env.ACKFLOW_SANDBOX_URL}/_sandbox/${kind}`, {
    method,
    body: JSON.stringify({ props, content: method === "PUT" ? readFileSync(file, "utf8") : "" }),
  });
  if (!reply.ok) throw new Error(`${props.functionName ?? props.name}: ${(await reply.json()).message}`);
  return {};
}

/** Stands in for the `fc3`, `flow` and `ros` components of Serverless Devs, and deploys into a sandbox. */
module.exports = class StandIn {
  deploy(inputs) {
    return send("PUT", inputs);
  }

  remove(inputs) {
    return send("DELETE", inputs);
  }
};
