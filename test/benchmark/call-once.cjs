// A function's first call, up to the store's first answer. Much of a bundle is loaded only by a call.
const [bundle, url, event] = process.argv.slice(2);
const context = {
  region: "cn-hangzhou",
  credentials: { accessKeyId: "test", accessKeySecret: "test", securityToken: "test" },
  function: { name: "benchmark", timeout: 60 },
  sandbox: { url, now: Date.now },
};
const exit = () => process.exit(0);
require(bundle).handler(Buffer.from(event), context).then(exit, exit);
