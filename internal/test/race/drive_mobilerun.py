# Mobilerun through its public API, with its defaults but for ADB-only mode and telemetry.
# With RACE_QUICK it doesn't wait after an action. RACE_MACRO has it "record" a run, or "replay" that.
import asyncio
import os
import sys
from pathlib import Path

from llama_index.llms.openai_like import OpenAILike
from mobilerun import MobileAgent, MobileConfig
from mobilerun.macro.replay import MacroPlayer
from mobilerun_core_local.driver.android import AndroidDriver

SERIAL = os.environ["ANDROID_SERIAL"]
MACRO = os.environ.get("RACE_MACRO")


async def run() -> bool:
    config = MobileConfig()
    config.device.serial = SERIAL
    config.device.portal_mode = "disabled"
    config.device.auto_setup = False
    config.telemetry.enabled = False
    if os.environ.get("RACE_QUICK"):
        config.agent.after_sleep_action = 0
    if MACRO == "record":
        config.logging.save_trajectory = "step"
        config.logging.trajectory_gifs = False
    model = OpenAILike(model="scripted", api_base=os.environ["OPENAI_BASE_URL"], is_chat_model=True)
    result = await MobileAgent(goal=sys.argv[-1], config=config, llms=model).run()
    return bool(result.success)


async def replay() -> bool:
    player = MacroPlayer(device_serial=SERIAL, delay_between_actions=0)
    player.driver = AndroidDriver(serial=SERIAL, portal_mode="disabled")
    await player.driver.connect()
    macro = player.load_macro_from_file(str(next(Path().rglob("macro.json"))))
    # The pauses that it recorded between actions are left out.
    macro["actions"] = [action for action in macro["actions"] if action.get("action_type") != "wait"]
    return bool(await player.replay_macro(macro))


async def main() -> int:
    succeeded = await (replay() if MACRO == "replay" else run())
    print("done", flush=True)
    return 0 if succeeded else 1


sys.exit(asyncio.run(main()))
