// Midscene through its public API, with its defaults but for the HTML report, which costs it time.
const { AndroidAgent, AndroidDevice } = require("@midscene/android");

(async () => {
  const device = new AndroidDevice(process.env.ANDROID_SERIAL);
  await device.connect();
  const agent = new AndroidAgent(device, { generateReport: false });
  await agent.aiAct(process.argv.at(-1));
  console.log("done");
  await agent.destroy();
})();
