// Midscene through its public API, with its defaults but for the HTML report, which costs it time.
// With RACE_QUICK it doesn't wait after an action or put the keyboard away, and it caches its plan.
const { AndroidAgent, AndroidDevice } = require("@midscene/android");

(async () => {
  const quick = Boolean(process.env.RACE_QUICK);
  const device = new AndroidDevice(process.env.ANDROID_SERIAL, quick ? { autoDismissKeyboard: false } : {});
  await device.connect();
  const settings = quick ? { waitAfterAction: 0, cache: { id: "race" } } : {};
  const agent = new AndroidAgent(device, { generateReport: false, ...settings });
  await agent.aiAct(process.argv.at(-1));
  console.log("done");
  await agent.destroy();
})();
